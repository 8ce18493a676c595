const PROGRESS_BAR_WIDTH = 20;

/** Returns `1 account` or `1,200 accounts`. `noun` is singular. */
export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Returns `4:05` for 245 seconds, and `1:04:05` for 3,845. */
export function formatDuration(durationSeconds: number): string {
  const totalSeconds = Math.max(0, Math.round(durationSeconds));
  const [hours, minutes, seconds] = [Math.floor(totalSeconds / 3600), Math.floor(totalSeconds / 60) % 60, totalSeconds % 60];
  const padNumber = (value: number): string => String(value).padStart(2, '0');
  return hours > 0 ? `${hours}:${padNumber(minutes)}:${padNumber(seconds)}` : `${minutes}:${padNumber(seconds)}`;
}

/** Rounds down, so that the bar is full only if `completedCount` equals `totalCount`. */
export function formatProgressBar(completedCount: number, totalCount: number): string {
  const filledWidth = totalCount === 0 ? PROGRESS_BAR_WIDTH : Math.floor(PROGRESS_BAR_WIDTH * completedCount / totalCount);
  return `[${'#'.repeat(filledWidth).padEnd(PROGRESS_BAR_WIDTH, '.')}]`;
}

export function formatAccount({ account, accountName }: { readonly account: string; readonly accountName?: string }): string {
  return accountName ? `${account} (${accountName})` : account;
}

/** Joins the first `maxCount` of `items` and counts the others: `a, b and 3 more`. */
export function truncateList(items: string[], maxCount: number): string {
  return items.slice(0, maxCount).join(', ') + (items.length > maxCount ? ` and ${items.length - maxCount} more` : '');
}

export function getMaxLength(texts: string[]): number {
  return texts.reduce((maxLength, text) => Math.max(maxLength, text.length), 0);
}
