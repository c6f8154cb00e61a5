import { queryOptions } from "@tanstack/react-query";
import { answer, client, type Schemas } from "@/api/client";
import { UPLOADS_KEY } from "./cache";

export type Unfinished = Schemas["ResumableUpload"];

export const uploadsQuery = queryOptions({
  queryKey: UPLOADS_KEY,
  queryFn: ({ signal }) => answer(client.GET("/api/v1/uploads", { signal })),
});
