import { expect, test } from "vitest";
import { refusal } from "./problem";

test("a problem's detail is the message, and its other members are kept", () => {
  const error = refusal(400, { title: "Bad Request", detail: "No such field.", column: 3 });
  expect([error.message, error.status, error.problem.column]).toEqual(["No such field.", 400, 3]);
});

test.each([null, undefined, "<html>Bad Gateway</html>", { detail: [] }])(
  "an answer that is no problem document, such as %j, is named by its status",
  (body) => {
    expect(refusal(502, body).message).toBe("The server answered with HTTP status 502.");
  },
);
