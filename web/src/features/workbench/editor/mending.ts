import { Text } from "@codemirror/state";
import { queryClient } from "@/api/queryClient";
import { validationQuery, type Validation } from "../api/validateRules";
import { runRange } from "./places";

export type Fault = Validation["errors"][number];

const MOST_ROUNDS = 30;

/**
 * The text with this fault fixed, and then each that has the same message. The engine stops at a
 * rule's first fault, and a rule from a blog has curly quotes all through.
 */
export async function mended(text: string, first: Fault): Promise<string> {
  let document = Text.of(text.split("\n"));
  let fault: Fault | undefined = first;
  for (let round = 0; fault?.fix && round < MOST_ROUNDS; round += 1) {
    const { from, to } = runRange(document, fault, fault.fix.length);
    document = document.replace(from, to, Text.of(fault.fix.text.split("\n")));
    const { errors } = await queryClient.query(validationQuery(document.toString()));
    fault = errors.find(({ message, fix }) => fix && message === first.message);
  }
  return document.toString();
}
