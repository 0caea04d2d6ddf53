// Loaded into each Node process of a run. It prints what the kernel refused, which no mock's error passes through.
import dgram from 'node:dgram';
import { errorMonitor, type EventEmitter } from 'node:events';
import net from 'node:net';
import { REFUSAL_NOTE } from '../../runners/refusal-note.js';
import { mendMemoryUsage } from '../../../languages/javascript/runner/memory-usage.js';
import { writeAll } from './write-all.js';

const REFUSALS = /^(ENETUNREACH|EHOSTUNREACH|ECONNREFUSED|EADDRNOTAVAIL|EAFNOSUPPORT|ENOTFOUND|EAI_\w+)$/;
const watched = new WeakSet<EventEmitter>();

mendMemoryUsage();
watch(net.Socket.prototype, 'connect');
watch(net.Server.prototype, 'listen');
watch(dgram.Socket.prototype, 'bind');

function watch(prototype: object, name: string): void {
  const original = Reflect.get(prototype, name) as (...args: unknown[]) => unknown;
  Reflect.set(prototype, name, function (this: EventEmitter, ...args: unknown[]) {
    if (!watched.has(this)) this.on(errorMonitor, note);
    watched.add(this);
    return original.apply(this, args);
  });
}

function note(error: (NodeJS.ErrnoException & { errors?: Error[] }) | undefined): void {
  if (!REFUSALS.test(error?.code ?? '')) return;
  writeAll(2, `${REFUSAL_NOTE}${(error?.errors?.[0] ?? error)?.message ?? ''}\n`);
}
