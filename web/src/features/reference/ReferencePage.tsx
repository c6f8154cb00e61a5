import { Button, Group, Text, Title } from "@mantine/core";
import { IconDownload, IconSearchOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useLocation, useNavigate } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { Page } from "@/ui/Page";
import { SearchInput } from "@/ui/SearchInput";
import { Empty, Failed, Loading } from "@/ui/States";
import { DOCUMENT_URL, documentQuery } from "./api/getDocument";
import { routesOf, type OpenApi } from "./openapi";
import classes from "./Reference.module.css";
import { Prose, RouteDetail } from "./RouteDetail";

export function ReferencePage() {
  const { data: document, error, refetch } = useQuery(documentQuery);
  const [words, setWords] = useState("");
  return (
    <Page
      title="API reference"
      status={document && <Text c="dimmed">Version {document.info.version}</Text>}
      actions={
        <Button
          component="a"
          href={DOCUMENT_URL}
          download
          variant="default"
          leftSection={<IconDownload size={15} />}
        >
          OpenAPI document
        </Button>
      }
    >
      <Group px="md" pb="sm">
        <SearchInput
          label="Search routes"
          placeholder="Words in a path or a description"
          value={words}
          onSearch={setWords}
        />
      </Group>
      {document ? (
        <Routes document={document} words={words} />
      ) : error ? (
        <Failed title="The API's description can't be shown" error={error} onRetry={refetch} />
      ) : (
        <Loading />
      )}
    </Page>
  );
}

/** The open route is the address's fragment, so it can be linked to. */
function Routes({ document, words }: { document: OpenApi; words: string }) {
  const { hash } = useLocation();
  const navigate = useNavigate();
  useEffect(() => {
    window.document.getElementById(hash)?.scrollIntoView({ block: "nearest" });
  }, [hash]);
  const wanted = words.toLowerCase().split(/\s+/);
  const routes = routesOf(document).filter(({ method, path, summary, description = "" }) =>
    wanted.every((word) =>
      `${method} ${path} ${summary} ${description}`.toLowerCase().includes(word),
    ),
  );
  if (routes.length === 0)
    return (
      <Empty icon={IconSearchOff} title="No route matches">
        Try fewer words.
      </Empty>
    );
  const tags = [...new Set(routes.map((route) => route.tags?.[0]))];
  return (
    <div className={classes.routes}>
      {tags.map((tag) => (
        <section key={tag} aria-label={tag}>
          <Title order={2}>{tag}</Title>
          {routes
            .filter((route) => route.tags?.[0] === tag)
            .map((route) => {
              const { operationId: id, method, path, summary, description } = route;
              const open = id === hash;
              return (
                <details key={id} id={id} className={classes.route} open={open}>
                  <summary
                    onClick={(event) => {
                      event.preventDefault();
                      void navigate({
                        to: ".",
                        hash: open ? "" : id,
                        replace: true,
                        hashScrollIntoView: false,
                      });
                    }}
                  >
                    <code className="dimmed">{method}</code>
                    <code>{path}</code>
                    <Text span truncate c="dimmed">
                      {!open && <Prose text={description?.split("\n\n")[0] ?? summary} />}
                    </Text>
                    <Text span size="xs" c="dimmed" title="The least role that may call it">
                      {route["x-role"] === "none" ? "anyone" : route["x-role"]}
                    </Text>
                  </summary>
                  {open && <RouteDetail route={route} document={document} />}
                </details>
              );
            })}
        </section>
      ))}
    </div>
  );
}
