import type { ToolError } from '../../base/errors.js';
import { advise } from '../../base/hints.js';
import type { Run, Traffic } from '../../cell/job/job.js';
import { LOOPBACK } from '../../workspace/grants/hosts.js';
import { findLastWords } from './explain-stderr.js';

/** How clients speak of a proxy's refusal. */
const OF_THE_PROXY = /(proxy|tunnel).{0,80}\b403\b|\b403\b.{0,80}proxy/i;
/** These may be about a listed host too. */
const AMBIGUOUS = /\b403\b|forbidden|\b(SSL|TLS)|ECONNRESET|broken pipe|No matching distribution/i;
/** Last words that leave the cause to the lines above them. */
const SUMMARY = /fetch failed|No matching distribution|^npm (error|ERR!)|CalledProcessError|Command failed/m;
/** With `--silent`, curl has only its status: for an HTTP error, a broken handshake and a refused tunnel. */
const CURL_STATUSES = [22, 35, 56];
/** The lines of a traceback that are not quoted code. */
const OF_AN_ERROR = /^(Caused by: |[ |]*\| )?[\w.]*(Error|Exception)\b/;
const MAX_SAID_CHARS = 4000;
const MAX_NOTICES = 5;

type Refused = Traffic['refusals'][number];

/**
 * The refusal that a failed tool died of, if it did. The proxy knows what it refused, and the tool's last words only say
 * whether it got over that.
 */
export function explainRefusal({ traffic, failure, stdout, stderr, exit }: Run): Partial<ToolError> | undefined {
  const refusals = traffic?.refusals ?? [];
  if (refusals.length === 0) return undefined;
  const isChilds = failure?.kind !== 'exception' || SUMMARY.test(failure.message);
  const printed = [isChilds ? stderr.trim() || stdout : '', failure?.said ?? ''].map((text) =>
    text.slice(-MAX_SAID_CHARS),
  );
  const lastWords = [failure?.message.slice(0, MAX_SAID_CHARS), ...printed.map(findLastWords)].join('\n');
  if (lastWords.includes('The server could not be reached:')) return undefined;
  const causes = failure?.traceback?.split('\n').filter((line) => OF_AN_ERROR.test(line)) ?? [];
  const said = [lastWords, ...causes, ...(SUMMARY.test(lastWords) ? printed : [])].join('\n');
  const isSilent = failure === undefined && CURL_STATUSES.includes(exit.code ?? 0);
  const refused =
    refusals.findLast(({ message }) => said.includes(message.slice(0, -1))) ??
    (OF_THE_PROXY.test(said) ? refusals.at(-1) : undefined) ??
    refusals.find(({ isLast }) => isLast && (isSilent || AMBIGUOUS.test(said)));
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
