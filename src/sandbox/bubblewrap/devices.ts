import fs from 'node:fs';
import { isShortage } from '../../base/errors.js';
import { runHelper } from '../../base/run-helper.js';
import { findUtility } from '../../files/find-program.js';
import { Lease } from '../../state/lease.js';
import { listDefaultStateFolders, openStateFolder } from '../../state/state-folder.js';
import type { RuntimeFolder } from '../runtime-folder.js';

const DEVICES = { null: '1 3', zero: '1 5', full: '1 7', random: '1 8', urandom: '1 9', tty: '5 0' };
const NOBODY = 65534;

/**
 * bwrap binds the host's own /dev/null and the like, and cannot make a device read-only. A root host's tool owns those
 * nodes and could change their modes for the whole machine, so it gets twins that belong to nobody instead.
 * Returns bwrap's options for them.
 */
export async function provideDevices(runtime: RuntimeFolder): Promise<string[]> {
  const making = makeOnce(runtime);
  const isDevice = (path: string): unknown => fs.lstatSync(path, { throwIfNoEntry: false })?.isCharacterDevice();
  if ((await making).every((word) => !word.startsWith('/') || isDevice(word))) return making;
  runtime.forget('devices');
  return makeOnce(runtime);
}

function makeOnce(runtime: RuntimeFolder): Promise<string[]> {
  return runtime.once('devices', async () => {
    if (process.geteuid?.() !== 0 || fs.statSync('/dev/null').uid !== 0) return [];
    let twins = await make(runtime.lease.name('devices'));
    // A file system mounted with `nodev` holds no working device.
    for (const candidate of listDefaultStateFolders()) twins ??= await tryElsewhere(candidate, runtime);
    if (twins) return twins;
    throw new Error('a root host needs a state folder on a file system that is not mounted nodev');
  });
}

async function tryElsewhere(stateDir: string, runtime: RuntimeFolder): Promise<string[] | undefined> {
  try {
    const lease = await Lease.take(openStateFolder(stateDir));
    runtime.lifetime.onEnd(() => lease.release());
    return await make(lease.name('devices'));
  } catch (error) {
    if (isShortage(error)) throw error;
    return undefined;
  }
}

async function make(folder: string): Promise<string[] | undefined> {
  const script = Object.entries(DEVICES).map(([name, numbers]) => `"$0" -m 666 ${name} c ${numbers}`);
  fs.mkdirSync(folder);
  const args = ['-c', script.join(' && '), findUtility('mknod') ?? 'mknod'];
  const { failure } = await runHelper('/bin/sh', args, { cwd: folder });
  if (failure) throw new Error('a root host needs the right to make devices');
  for (const name of Object.keys(DEVICES)) fs.chownSync(`${folder}/${name}`, NOBODY, NOBODY);
  try {
    fs.readFileSync(`${folder}/null`);
  } catch (error) {
    if (isShortage(error)) throw error;
    return undefined;
  }
  return Object.keys(DEVICES).flatMap((name) => ['--dev-bind', `${folder}/${name}`, `/dev/${name}`]);
}
