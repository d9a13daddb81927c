import { Globe, Plus, Server } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { type Schema, teamPath, useGrowing, useMe } from "../api";
import { kindOf, serverState } from "../servers/words";
import {
  Button,
  ButtonLink,
  Chip,
  type Column,
  EmptyState,
  formatNumber,
  Loaded,
  Page,
  PageHeader,
  SearchedTable,
  Stack,
  StateDot,
  Tabs,
  Text,
  UntrustedText,
  useSearchParam,
} from "../ui";
import { PublishDialog } from "./PublishDialog";

type Listed = Schema<"TeamServer">;

const LAYERS = [
  { layer: "", label: "All", none: "No servers yet" },
  { layer: "platform", label: "Platform", none: "No platform servers yet" },
  { layer: "team", label: "Teams", none: "No team has a server yet" },
  { layer: "personal", label: "Personal", none: "No workspace has a server yet" },
];

const serverTexts = ({ name, slug, team, url }: Listed) => [name, slug, team, url ?? ""];

export function AllServersPage() {
  const servers = useGrowing("/api/v1/servers");
  const [wanted] = useSearchParam("layer");
  const inLayer = (layer: string) => servers.data?.filter((each) => !layer || each.layer === layer);
  const tabs = LAYERS.map(({ layer, label }) => ({
    to: { search: layer && `?layer=${layer}` },
    label,
    count: inLayer(layer)?.length,
    active: layer === wanted,
  }));
  const empty = (
    <EmptyState
      icon={Server}
      title={LAYERS.find(({ layer }) => layer === wanted)?.none ?? "No such servers"}
    >
      Teams add their own. A platform server is added once, and published to the teams you choose.
    </EmptyState>
  );
  return (
    <Page>
      <PageHeader
        title="All servers"
        description="Those of every team and workspace, and the platform's own, which you publish to teams."
        actions={
          <ButtonLink variant="primary" icon={Plus} to={teamPath("@platform", "servers", "new")}>
            Add platform server
          </ButtonLink>
        }
      />
      <Tabs label="Owner" tabs={tabs} />
      <Loaded query={{ ...servers, data: inLayer(wanted) }} empty={empty}>
        {(rows) => <ServerTable rows={rows} />}
      </Loaded>
    </Page>
  );
}

function ServerTable({ rows }: { rows: Listed[] }) {
  const me = useMe();
  const [publishing, setPublishing] = useState<Listed>();
  const pathOf = ({ team, slug }: Listed) =>
    teamPath(team === me.email ? "@me" : team, "servers", slug);
  const columns: Column<Listed>[] = [
    {
      header: "Server",
      width: "36%",
      cell: (server) => (
        <Stack gap={0}>
          <Link to={pathOf(server)}>
            <UntrustedText text={server.name} />
          </Link>
          <Text muted size="xs">
            {server.slug} · {kindOf(server)}
          </Text>
        </Stack>
      ),
    },
    {
      header: "Owner",
      cell: ({ layer, team }) =>
        layer === "platform" ? (
          <Chip tone="accent" icon={Globe}>
            Platform
          </Chip>
        ) : (
          <UntrustedText text={team} />
        ),
    },
    { header: "Tools", align: "end", cell: ({ tool_count }) => formatNumber(tool_count) },
    {
      header: "State",
      cell: (server) => <StateDot showLabel {...serverState(server)} />,
    },
    {
      header: "Actions",
      actions: true,
      cell: (server) =>
        server.layer === "platform" && (
          <Button
            size="sm"
            aria-label={`Publish ${server.name}`}
            onClick={() => setPublishing(server)}
          >
            Publish
          </Button>
        ),
    },
  ];
  return (
    <>
      <SearchedTable
        label="Servers"
        noun={["server", "servers"]}
        rows={rows}
        rowKey={({ id }) => id}
        texts={serverTexts}
        columns={columns}
      />
      {publishing && <PublishDialog server={publishing} onClose={() => setPublishing(undefined)} />}
    </>
  );
}
