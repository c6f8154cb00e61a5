import { Checkbox, Group, NativeSelect, PasswordInput, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { visible } from "@/format/wireText";
import { FormDialog } from "@/ui/FormDialog";
import { oneOf } from "@/url/searchParams";
import { changeFeed } from "../api/changeFeed";
import { createFeed } from "../api/createFeed";
import { deleteFeed } from "../api/deleteFeed";
import { proxyQuery } from "../api/getProxy";
import { setProxy } from "../api/setProxy";
import { describeInterval, type Feed, type Result } from "./feed";

const CHECKSUMS = [
  { value: "", label: "None" },
  { value: "md5", label: "At URL.md5" },
  { value: "sha256", label: "At URL.sha256" },
];

interface Props {
  onDone: (result: Result) => void;
  onClose: () => void;
}

export function FeedForm({ feed, onDone, onClose }: Props & { feed?: Feed }) {
  const [values, setValues] = useState({
    name: feed?.name ?? "",
    url: "",
    header: "",
    checksum: feed?.checksum ?? "",
    hours: feed ? `${feed.interval_hours ?? ""}` : "24",
  });
  const [fetch, setFetch] = useState(true);
  const bound = (name: keyof typeof values) => ({
    value: values[name],
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setValues({ ...values, [name]: currentTarget.value }),
  });
  const intervals = [...new Set([1, 6, 24, 168, feed?.interval_hours ?? null, null])].map((n) => ({
    value: `${n ?? ""}`,
    label: describeInterval(n),
  }));
  const save = async () => {
    const settings = {
      name: values.name,
      url: values.url || undefined,
      header: values.header || undefined,
      checksum: oneOf(values.checksum, ["md5", "sha256"] as const) ?? null,
      interval_hours: Number(values.hours) || null,
    };
    if (feed) await changeFeed(feed.id, settings);
    else {
      const result = await createFeed({ ...settings, fetch });
      if (fetch) onDone(result);
    }
  };
  return (
    <FormDialog
      title={feed ? `Change ${visible(feed.name)}` : "Add a feed"}
      action={feed ? "Save" : "Add"}
      onSubmit={save}
      onClose={onClose}
    >
      <TextInput label="Name" required maxLength={100} data-autofocus {...bound("name")} />
      <TextInput
        label="URL"
        description="A .rules file or an archive. Only its host is shown again, so it may hold a code."
        placeholder={feed?.address ? `${feed.address}/… stays unless you type another` : "https://"}
        required={!feed}
        autoComplete="off"
        spellCheck={false}
        {...bound("url")}
      />
      <PasswordInput
        label="Header"
        description="If the publisher wants one, such as Authorization: Bearer TOKEN"
        placeholder={feed?.has_header ? "It stays unless you type another" : undefined}
        autoComplete="off"
        {...bound("header")}
      />
      <Group grow gap={8}>
        <NativeSelect label="Updates" data={intervals} {...bound("hours")} />
        <NativeSelect label="Checksum" data={CHECKSUMS} {...bound("checksum")} />
      </Group>
      {!feed && (
        <Checkbox
          label="Fetch and deploy it now"
          checked={fetch}
          onChange={(event) => setFetch(event.currentTarget.checked)}
        />
      )}
    </FormDialog>
  );
}

export function DeleteFeed({ feed, onDone, onClose }: Props & { feed: Feed }) {
  return (
    <FormDialog
      title={`Remove ${visible(feed.name)}`}
      action="Remove"
      danger
      onSubmit={() => deleteFeed(feed.id).then(onDone)}
      onClose={onClose}
    >
      <Text>
        Its rules stop running. A rollback can bring them back
        {feed.address ? ", but its URL is forgotten." : "."}
      </Text>
    </FormDialog>
  );
}

export function ProxyForm({ onClose }: { onClose: () => void }) {
  const { data: current } = useQuery(proxyQuery);
  const [url, setUrl] = useState("");
  return (
    <FormDialog
      title="Proxy for feeds"
      action={current && !url ? "Use no proxy" : "Save"}
      onSubmit={() => setProxy(url.trim() || null)}
      onClose={onClose}
    >
      <Text>
        {current ? `Feeds are fetched through ${current}.` : "Feeds are fetched directly."}
      </Text>
      <TextInput
        label="Proxy URL"
        placeholder="http://user:password@proxy.example:3128"
        autoComplete="off"
        spellCheck={false}
        data-autofocus
        value={url}
        onChange={(event) => setUrl(event.currentTarget.value)}
      />
    </FormDialog>
  );
}
