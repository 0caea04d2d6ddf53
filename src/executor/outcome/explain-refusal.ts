import type { ToolError } from '../../base/errors.js';
import { advise } from '../../base/hints.js';
import type { Run, Traffic } from '../../cell/job/job.js';
import { LOOPBACK } from '../../workspace/grants/hosts.js';

/** How clients speak of a proxy's refusal, or of a tunnel that it closed. */
const OF_A_REFUSAL =
  /\b403\b|forbidden|proxy|tunnel|Network access to|\b(SSL|TLS)|ECONNRESET|broken pipe|fetch failed/i;
/** With `--silent`, curl has only its status: for an HTTP error, a broken handshake and a refused tunnel. */
const CURL_STATUSES = [22, 35, 56];
/** The lines of a traceback that are not quoted code. */
const OF_AN_ERROR = /^(Caused by: |[ |]*\| )?[\w.]*(Error|Exception)\b/;
const LAST_LINES = 16;
const MAX_NOTICES = 5;

type Refused = Traffic['refusals'][number];

/**
 * The refusal that a failed tool died of, if it did. The proxy knows what it refused, and the tool's last words only say
 * whether it got over that.
 */
export function explainRefusal({ traffic, failure, stdout, stderr, exit }: Run): Partial<ToolError> | undefined {
  const refusals = traffic?.refusals ?? [];
  if (refusals.length === 0) return undefined;
  const isChilds = failure?.kind !== 'exception' || /CalledProcessError|Command failed/.test(failure.message);
  const lines = (isChilds ? stderr.trim() || stdout.trim() : '').slice(-4000).split('\n');
  const lastWords = [failure?.message, failure?.said, lines.at(-1)].join('\n');
  const causes = failure?.traceback?.split('\n').filter((line) => OF_AN_ERROR.test(line)) ?? [];
  const said = [lastWords, ...causes, ...lines.slice(-LAST_LINES)].join('\n');
  const isSilent = failure === undefined && CURL_STATUSES.includes(exit.code ?? 0);
  const refused =
    refusals.findLast(({ message }) => [lastWords, causes.at(-1)].join('\n').includes(message.slice(0, -1))) ??
    refusals.find(({ host, isLast }) => isLast && (isSilent || lastWords.includes(host) || OF_A_REFUSAL.test(said)));
  return refused && { code: 'denied', capability: 'network', message: refused.message, ...adviseOn(refused) };
}

/** Those that the call's error does not already name. */
export function listRefusalNotices(traffic: Traffic | undefined, error: ToolError | undefined): string[] {
  const others = traffic?.refusals.filter(({ message }) => message !== error?.message) ?? [];
  const word = ({ message, entry }: Refused): string =>
    entry ? `${message} network.allow would need ${JSON.stringify(entry)}.` : message;
  return [...others.slice(0, MAX_NOTICES).map(word), ...(traffic?.notices ?? [])];
}

function adviseOn({ host, entry }: Refused): Pick<ToolError, 'hint' | 'remedy'> {
  const tool = [...LOOPBACK, 'localhost'].includes(host)
    ? `For a server of the tool's own, set no_proxy=${host}. Do without the host's.`
    : 'Do without that host.';
  if (!entry) return advise({ tool });
  return advise({ tool, option: 'network.allow', entry }, `add ${JSON.stringify(entry)} to network.allow`);
}
