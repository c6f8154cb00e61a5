import { answer, client } from "@/api/client";

export function createEnrolmentToken() {
  return answer(client.POST("/api/v1/enrolment-tokens", { body: { uses: 1, hours: 24 } }));
}
