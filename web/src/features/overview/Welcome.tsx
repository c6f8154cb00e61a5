import { Button, Text, Title } from "@mantine/core";
import { IconFileUpload, IconRadar2 } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { CodeBlock } from "@/ui/CodeBlock";
import classes from "./Overview.module.css";

const COMMAND = "sudo .venv/bin/linsang serve --interface eth0 --user nobody";

/** What an appliance shows until it has a sensor or a live event. */
export function Welcome() {
  return (
    <div className={classes.welcome}>
      <header>
        <Title order={2} fz="xl">
          No live traffic yet
        </Title>
        <Text c="dimmed">This appliance has no sensor. There are two ways to give it packets.</Text>
      </header>
      <section>
        <IconFileUpload size={22} />
        <Title order={2} component="h3">
          Analyse a capture
        </Title>
        <Text c="dimmed">
          Upload a pcap, a pcapng or an eve.json, and see its alerts, flows and files. If you have
          none at hand, there is a sample.
        </Text>
        <Button component={Link} to="/investigations">
          Upload a capture
        </Button>
      </section>
      <section>
        <IconRadar2 size={22} />
        <Title order={2} component="h3">
          Watch a network
        </Title>
        <Text c="dimmed">Start the server again, naming the interface that sees the traffic.</Text>
        <CodeBlock label="command" copy={COMMAND}>
          {COMMAND}
        </CodeBlock>
        <Button component={Link} to="/settings/sensors" variant="default">
          Enrol another machine
        </Button>
      </section>
    </div>
  );
}
