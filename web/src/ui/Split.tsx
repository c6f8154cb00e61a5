/** The rest of a page, as a main part with a panel beside it. */
import { Flex } from "@mantine/core";
import type { ReactNode } from "react";

/** `ruled` draws a line along the top, where nothing above has one. */
export function Split({ ruled, children }: { ruled?: boolean; children: ReactNode }) {
  return (
    <Flex flex={1} mih={0} style={{ borderTop: ruled ? "1px solid var(--border)" : undefined }}>
      {children}
    </Flex>
  );
}

export function Main({ children }: { children: ReactNode }) {
  return (
    <Flex flex={1} miw={0} direction="column">
      {children}
    </Flex>
  );
}
