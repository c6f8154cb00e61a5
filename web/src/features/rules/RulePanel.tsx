import { Button, Group, Text, Title } from "@mantine/core";
import { IconPencil, IconSearchOff, IconTrash } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { hasStatus } from "@/api/problem";
import { useRoleAtLeast } from "@/api/role";
import { formatSeconds } from "@/format/time";
import { visible } from "@/format/wireText";
import { RuleText } from "@/rule-text/RuleText";
import { notifyFailure, notifyUndoable } from "@/ui/notify";
import { Properties, Property } from "@/ui/Properties";
import { PanelBody, SidePanel } from "@/ui/SidePanel";
import { Empty, Failed, Loading } from "@/ui/States";
import { addRules } from "./api/addRules";
import { deleteRule } from "./api/deleteRule";
import { ruleQuery } from "./api/getRule";
import { appendToDraft } from "./editor/draft";
import { ORIGIN_NAMES, type Rule, type RuleId } from "./rule";

interface Props {
  id: RuleId;
  /** The rule, if the table already holds it. */
  loaded: Rule | undefined;
  onClose: () => void;
}

export function RulePanel({ id, loaded, onClose }: Props) {
  const fetched = useQuery({ ...ruleQuery(id), enabled: !loaded });
  const rule = loaded ?? (fetched.isSuccess ? fetched.data : undefined);
  const heading = rule && <Title order={2}>{visible(rule.message) || `Rule ${rule.sid}`}</Title>;
  return (
    <SidePanel label="Rule detail" heading={heading} onClose={onClose}>
      {rule ? (
        <Detail rule={rule} onDeleted={onClose} />
      ) : hasStatus(fetched.error, 404) ? (
        <Empty icon={IconSearchOff} title="No such rule">
          No rule in use has the sid {id.sid}. It may have been deleted.
        </Empty>
      ) : fetched.error ? (
        <Failed title="The rule can't be shown" error={fetched.error} onRetry={fetched.refetch} />
      ) : (
        <Loading />
      )}
    </SidePanel>
  );
}

function Detail({ rule, onDeleted }: { rule: Rule; onDeleted: () => void }) {
  const navigate = useNavigate();
  const mayChange = useRoleAtLeast("analyst");
  const deletion = useMutation({
    mutationFn: (doomed: Rule) => deleteRule(doomed),
    onSuccess: (_, { sid, text }) => {
      const restore = () =>
        void addRules(text).catch((error: unknown) =>
          notifyFailure(`Rule ${sid} was not restored`, error),
        );
      notifyUndoable(`Deleted rule ${sid}`, restore);
      onDeleted();
    },
    onError: (error) => notifyFailure("The rule was not deleted", error),
  });
  const edit = () => {
    appendToDraft(rule.text);
    void navigate({ to: "/rules/new" });
  };
  return (
    <PanelBody>
      <RuleText text={rule.text} />
      <Properties>
        <Property name="gid:sid:rev">
          <span className="mono">
            {rule.gid}:{rule.sid}:{rule.rev}
          </span>
        </Property>
        <Property name="Origin">{ORIGIN_NAMES[rule.origin]}</Property>
        <Property name="Added">{formatSeconds(rule.created_at)} UTC</Property>
      </Properties>
      {mayChange && (
        <Group gap={8}>
          <Button variant="default" leftSection={<IconPencil size={15} />} onClick={edit}>
            Edit
          </Button>
          {rule.origin === "local" ? (
            <Button
              variant="default"
              leftSection={<IconTrash size={15} />}
              loading={deletion.isPending}
              onClick={() => deletion.mutate(rule)}
            >
              Delete
            </Button>
          ) : (
            <Text size="xs" c="dimmed">
              An edited copy is saved as a local rule.
            </Text>
          )}
        </Group>
      )}
    </PanelBody>
  );
}
