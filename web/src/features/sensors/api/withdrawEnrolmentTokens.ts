import { answer, client } from "@/api/client";

export function withdrawEnrolmentTokens() {
  return answer(client.DELETE("/api/v1/enrolment-tokens"));
}
