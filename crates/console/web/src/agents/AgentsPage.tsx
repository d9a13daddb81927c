import { Bot, Plus } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { type Schema, useGrowing, useTeam } from "../api";
import {
  Avatar,
  Button,
  Chip,
  EmptyState,
  Loaded,
  Page,
  PageHeader,
  RelativeTime,
  Row,
  SearchedTable,
  Text,
  useSearchParam,
} from "../ui";
import { NewAgentDialog } from "./NewAgentDialog";
import { VersionChips } from "./VersionChips";

const SERVERS_SHOWN = 3;

export function AgentsPage() {
  const { team, to, can } = useTeam();
  const navigate = useNavigate();
  const agents = useGrowing("/api/v1/teams/{team}/agents", { params: { path: { team } } });
  const [creating, setCreating] = useSearchParam("create");
  const create = can("manageAgents") && (
    <Button variant="primary" icon={Plus} onClick={() => setCreating("1")}>
      New agent
    </Button>
  );
  const empty = (
    <EmptyState icon={Bot} title="No agents yet" action={create}>
      {create
        ? "Make one for each assistant or program that needs tools."
        : "An admin of this team can make the first one."}
    </EmptyState>
  );
  return (
    <Page>
      <PageHeader
        title="Agents"
        description="An agent is an assistant or program with its own keys. It can use only the tools that you give it."
        actions={!!agents.data?.length && create}
      />
      <Loaded query={agents} empty={empty}>
        {(all) => <AgentTable agents={all} />}
      </Loaded>
      {create && creating && (
        <NewAgentDialog onClose={() => navigate(to("agents"), { replace: true })} />
      )}
    </Page>
  );
}

function AgentTable({ agents }: { agents: Schema<"AgentView">[] }) {
  const { to } = useTeam();
  return (
    <SearchedTable
      label="Agents"
      noun={["agent", "agents"]}
      texts={({ name, template, servers }) => [name, template ?? "", ...servers]}
      rows={agents}
      rowKey={(agent) => agent.id}
      columns={[
        {
          header: "Name",
          cell: ({ name }) => (
            <Row wrap={false}>
              <Avatar name={name} />
              <Link to={to("agents", name)}>{name}</Link>
            </Row>
          ),
        },
        { header: "Servers", cell: ({ servers }) => <Servers slugs={servers} /> },
        { header: "Version", cell: (agent) => <VersionChips agent={agent} /> },
        {
          header: "Changed",
          muted: true,
          cell: (agent) => <RelativeTime time={agent.updated_at} />,
        },
      ]}
    />
  );
}

function Servers({ slugs }: { slugs: string[] }) {
  const more = slugs.length - SERVERS_SHOWN;
  return (
    <Row gap={1}>
      {slugs.slice(0, SERVERS_SHOWN).map((slug) => (
        <Chip key={slug}>{slug}</Chip>
      ))}
      {more > 0 && <Text muted>and {more} more</Text>}
      {slugs.length === 0 && <Text muted>None yet</Text>}
    </Row>
  );
}
