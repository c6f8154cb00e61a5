import type { Schemas } from "@/api/client";
import { counted, formatCount } from "@/format/numbers";
import { visible } from "@/format/wireText";
import { Blank, Panel } from "@/ui/Dashboard";
import figures from "@/ui/Figures.module.css";
import { keyOf } from "../ruleNames";

const SHOWN = 200;

/** The rules whose number of alerts a feed's update would change. */
export function Changes({ rules }: { rules: Schemas["AlertChange"][] }) {
  const shown = rules.length > SHOWN ? `The first ${SHOWN} of ` : "";
  return (
    <Panel title="Rules that differ" columns={12} aside={shown + counted(rules.length, "rule")}>
      {rules.length === 0 ? (
        <Blank>On this traffic, every rule would alert as often as it does now.</Blank>
      ) : (
        <table className={figures.figures}>
          <thead>
            <tr>
              <th style={{ width: 90 }}>Sid</th>
              <th>Message</th>
              {["Now", "After it", "Change"].map((title) => (
                <th key={title} style={{ width: 90 }} data-numeric>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rules.slice(0, SHOWN).map(({ before, after, ...rule }) => (
              <tr key={keyOf(rule)}>
                <td className="mono">{rule.sid}</td>
                <td>{visible(rule.message)}</td>
                <td data-numeric>{formatCount(before)}</td>
                <td data-numeric>{formatCount(after)}</td>
                <td data-numeric>
                  <b>
                    {after < before ? "−" : "+"}
                    {formatCount(Math.abs(after - before))}
                  </b>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Panel>
  );
}
