import { Anchor, Box } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { lossesQuery } from "@/api/events/getLosses";
import type { Selection } from "@/api/events/selection";
import { Notice } from "@/ui/Notice";

/** Says so if the live data of the period has holes. */
export function LossNotice({ selection }: { selection: Selection }) {
  const live = !selection.investigation;
  const { data } = useQuery({
    ...lossesQuery(selection),
    enabled: live,
    placeholderData: keepPreviousData,
  });
  if (!live || !data?.warnings.length) return null;
  return (
    <Box px="md" py={4}>
      <Notice tone="warning">
        <b>This period is incomplete.</b> {data.warnings.join(" ")}{" "}
        <Anchor component={Link} to="/performance" inherit>
          See why
        </Anchor>
      </Notice>
    </Box>
  );
}
