"""A rule that tests a flowbit is no use without those that set it, so they run, silently."""

from linsang.rules.outline import Key
from linsang.rules.schemas import Reason, RuleId, RuleState
from linsang.rules.standing import Standing


def keep_setters(rules: dict[Key, Standing]) -> None:
    dormant: dict[str, list[Key]] = {}
    testers: list[Standing] = []
    for key, rule in rules.items():
        if rule.state is not RuleState.DISABLED:
            if rule.now.tests:
                testers.append(rule)
        else:
            for bit in rule.now.sets:
                dormant.setdefault(bit, []).append(key)

    for tester in testers:  # It grows, as a setter may test other bits.
        for bit in tester.now.tests:
            for key in dormant.pop(bit, ()):
                if (setter := rules[key]).state is RuleState.DISABLED:
                    step = Reason(
                        effect="silent",
                        sentence=f"Kept on without alerts: rule {tester.now.sid} needs its "
                        f"flowbit {bit}.",
                        flowbit=bit,
                        needed_by=RuleId(gid=tester.now.gid, sid=tester.now.sid),
                    )
                    rules[key] = setter.after(step, setter.now.silenced(), RuleState.SILENT)
                    testers.append(setter)
