// What the page reads of the schemas in ../openapi.yaml.

type Action = "allow" | "notify" | "review" | "ask" | "deny";
type Scope = "session" | "project" | "global";

interface Loss {
  files?: number;
  stashes?: number;
  commits?: number;
  names?: string[];
  more?: string[];
  unsure?: string;
}

interface Effect {
  kind: string;
  path?: string;
  real?: string;
  target?: string;
  estimate?: boolean;
  when?: string;
  source?: string;
  via?: string[];
  detail?: string;
  secrets?: string[];
  loss?: Loss;
  held?: boolean;
  action: Action;
  rule: string;
}

/** A Request, which is a name that browsers have taken. */
interface Question {
  id: string;
  runId: string;
  status: "pending" | "approved" | "denied" | "expired" | "executing" | "succeeded" | "failed";
  createdAt: number;
  expiresAt: number;
  obsolete?: string;
  approver?: string;
  plan?: PlanElement;
  agent?: string;
  source: string;
  toolId: string;
  toolName: string;
  mode: string;
  projectId: string;
  preview: string;
  operationKind: string;
  operationPayload: { dir: string; diff?: string };
  risk: string;
  rule: string;
  reason: string;
  effects: Effect[];
  paths: { path: string; rule: string }[];
  grants?: Grant[];
}

interface Grant {
  grant: string;
  lets: string;
}

interface PlanElement {
  tag?: keyof HTMLElementTagNameMap;
  text?: string;
  start?: number;
  children?: PlanElement[];
}

/** What a person has chosen on a request's card. */
interface Choices {
  reason: string;
  paths: { path: string; answer: string }[];
  /** Empty for an answer that is not remembered. */
  scope: string;
  wholeTool: boolean;
  /** The scope of the grants that an approval makes, or empty for none. */
  grant: string;
}

interface Memory {
  agent?: string;
  id: string;
  subject: "call" | "tool" | "path" | "grant";
  key: string;
  scope: Scope;
  owner?: string;
  action: "allow" | "ask" | "deny";
  reason?: string;
  preview: string;
  meaning: string;
  createdAt: number;
}

interface UndoPoint {
  id: string;
  time: string;
  command: string;
  roots: string[];
  files: number;
  changes: { action: string; kind: "file" | "ref" | "stash" | "staged"; name: string }[];
  omitted: number;
  gaps: string[];
}

interface Judgment {
  judge: string;
  model?: string;
  verdict: "allow" | "deny" | "defer";
  deferReason?: string;
  cached?: boolean;
  latencyMs?: number;
  answers?: { reversible: number; contained: number; hazards: { hazard: string; p: number }[] };
}

interface Entry {
  id: number;
  createdAt: string;
  action: "tool.execute" | "approval.decision" | "memory.forget" | "memory.restore" | "grant.create" | "grant.end" | "grant.revoke" | "token.create" | "token.revoke" | "policy.update";
  resource: string;
  riskLevel: string;
  permissionDecision: "allow" | "deny" | "ask" | "approve";
  result: string;
  rule: string;
  decidedBy: string;
  metadata: {
    agent?: string;
    approver?: string;
    host?: string;
    session?: string;
    request?: string;
    dir?: string;
    subject?: string;
    reason?: string;
    mode?: string;
    confined?: boolean;
    undo?: string;
    offer?: string[];
    grants?: string[];
    judgments?: Judgment[];
  };
}

interface RuleCount {
  rule: string;
  calls: number;
  latest: string;
  grants?: (Grant & { calls: number })[];
}

interface Summary {
  calls: number;
  ran: number;
  unasked: number;
  stopped: RuleCount[];
  asked: RuleCount[];
}

interface Bucket {
  start: string;
  counts: Record<string, number>;
}

type News =
  | { event: "pending"; data: Question[] }
  | { event: "request" | "settled"; data: Question }
  | { event: "entry"; data: Entry };

type Child = Node | string | false | undefined;
type Shortcuts = Record<string, () => void>;
