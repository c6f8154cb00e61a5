import { queryClient } from "@/api/queryClient";

export const SUPPRESSIONS = "suppressions";

export const refreshSuppressions = () =>
  queryClient.invalidateQueries({ queryKey: [SUPPRESSIONS] });
