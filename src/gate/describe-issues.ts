import type { z } from 'zod';
import { formatPath } from '../base/parse-options.js';

export function describeIssues(subject: string, { issues }: z.ZodError): string {
  return issues
    .slice(0, 5)
    .map(({ path: steps, message }) => `${formatPath(subject, steps)}: ${message}`)
    .join('; ');
}
