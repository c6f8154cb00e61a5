import { Properties, Property } from "@/ui/Properties";
import { PanelSection } from "@/ui/SidePanel";
import { visible } from "@/format/wireText";
import { kindOf } from "../eventTypes";
import type { Scalar } from "../record";
import { Value } from "../values/Value";

interface Props {
  title: string;
  fields: Map<string, Scalar[]>;
  /** The start that all these fields' names share, which the labels leave out. */
  prefix?: string;
}

/** Fields under the names that a query uses, so that reading them teaches the search. */
export function FieldSection({ title, fields, prefix = "" }: Props) {
  if (fields.size === 0) return null;
  return (
    <PanelSection title={title}>
      <Properties>
        {[...fields].map(([field, values]) => (
          <Property key={field} name={visible(field.slice(prefix.length))}>
            {values.map((value, index) => (
              <Value key={index} field={field} value={value} kind={kindOf(field)} />
            ))}
          </Property>
        ))}
      </Properties>
    </PanelSection>
  );
}
