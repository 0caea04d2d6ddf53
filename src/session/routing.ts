import { quotePaths } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import { isReadAtStart } from '../cell/environment.js';
import type { CallSettings } from '../executor/options.js';
import { listPackages } from '../executor/package-list.js';
import { isInside } from '../files/paths.js';
import { isShellName } from '../sandbox/quote-for-shell.js';
import { type InlineTool, languageOf } from '../tool/inline-tool.js';
import type { WorkspaceSettings } from '../workspace/workspace.js';

const OF_THE_SESSION = ['maxMemoryBytes', 'maxProcesses', 'maxWriteBytes'] as const;

/** How a session takes one call. */
export interface Route {
  /** If not, it is an ordinary call, in a cell of its own. */
  isInside: boolean;
  call: CallSettings;
  notices: string[];
}

/** A cell's guards are set as it starts, so a call that needs others cannot share it. */
export async function chooseRoute(
  tool: InlineTool,
  given: CallSettings,
  grants: WorkspaceSettings,
  limits: Limits,
): Promise<Route> {
  const call = { ...given, display: given.display ?? true };
  if (tool.script !== undefined || tool.entry !== undefined) return { isInside: false, call, notices: [] };
  const { writes, network } = tool.capabilities ?? {};
  const narrows = (writes === false && grants.writable) || (network === false && grants.network);
  const widens = call.readPaths.some(
    (path) => ![grants.sandboxDir, ...grants.readPaths].some((each) => isInside(path, each)),
  );
  const { isWider } = await listPackages(tool, tool.code ?? '', grants);
  if (narrows || widens || isWider) {
    const why = narrows
      ? 'the tool narrows its capabilities'
      : `it has ${widens ? 'readPaths' : 'packages'} of its own`;
    return {
      isInside: false,
      call,
      notices: [`This call ran without the session's variables and processes, since ${why}.`],
    };
  }

  const raised = OF_THE_SESSION.filter((name) => (call.limits?.[name] ?? 0) > limits[name]);
  const isUnread = (name: string): boolean =>
    isReadAtStart(name) && !['TZ', 'HOME'].includes(name) && call.env[name] !== grants.env[name];
  const unread = languageOf(tool) === 'bash' ? [] : Object.keys(call.env).filter(isUnread);
  const unnamed = languageOf(tool) === 'bash' ? Object.keys(call.env).filter((name) => !isShellName(name)) : [];
  const notices = [
    ...(unnamed.length > 0
      ? [`A shell that is running cannot set ${quotePaths(unnamed)}, so that was left out of env.`]
      : []),
    ...raised.map((name) => `The call ran with the session's ${name}, which only openSession can raise.`),
    ...(unread.length > 0
      ? [
          `Only child processes follow ${quotePaths(unread)}: the session's interpreter reads the context's env as it starts.`,
        ]
      : []),
  ];
  const kept = Object.fromEntries(raised.map((name) => [name, limits[name]]));
  return { isInside: true, call: { ...call, limits: { ...call.limits, ...kept } }, notices };
}
