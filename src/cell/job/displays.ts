import { formatBytes } from '../../base/limits.js';
import { DISPLAY_CAPS } from '../../languages/language.js';
import type { Report } from '../reports.js';

/** One thing that a call showed. `png` and `jpeg` are in base64. */
export interface Display {
  text: string;
  png?: string;
  jpeg?: string;
  svg?: string;
  html?: string;
  markdown?: string;
}

/** @internal Holds one job's displays to their caps, whatever its runner sends. */
export class DisplayList {
  readonly displays: Display[] = [];
  private bytes = 0;
  private isOverCount = false;
  private isCut = false;
  private hasFailed = false;

  add({ display, isCut, hasFailed }: Extract<Report, { type: 'display' }>, bytes: number): void {
    this.isOverCount ||= this.displays.length >= DISPLAY_CAPS.count;
    if (this.isOverCount) return;
    const fits = this.bytes + bytes <= DISPLAY_CAPS.totalBytes;
    if (fits) this.bytes += bytes;
    this.isCut ||= isCut === true || !fits;
    this.hasFailed ||= hasFailed === true;
    this.displays.push(fits ? display : { text: display.text });
  }

  listNotices(): string[] {
    const { count, textChars, formBytes, totalBytes } = DISPLAY_CAPS;
    return [
      this.isOverCount && `Only the first ${count} displays were kept.`,
      this.hasFailed && 'Something could not be shown. Its display has the error as its text.',
      this.isCut &&
        `A display was cut: its text holds ${textChars} characters, its other forms ${formatBytes(formBytes)}, ` +
          `and a call's displays ${formatBytes(totalBytes)} in all.`,
    ].filter((notice) => notice !== false);
  }
}
