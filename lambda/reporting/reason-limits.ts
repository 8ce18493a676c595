const MAX_REASON_LENGTH = 1500;
/** Up to this total size, the distinct reasons of a record are stored in full. A DynamoDB item is limited to 400 KB. */
const MAX_FULL_REASON_BYTES = 30_000;
/** Up to this total size, further reasons are stored normalized. */
const MAX_TOTAL_REASON_BYTES = 60_000;

export const REASON_OMITTED = 'Too many different reasons to keep. The StackSets console shows this one';

/** Replaces the parts of `reason` that differ between instances, so that reasons with the same root cause become equal. */
export function normalizeReason(reason: string): string {
  return reason
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi, '<id>')
    .replace(/(Request ?Id: ?)[^\s,;)]+/gi, '$1<id>')
    .replace(/[\w+/=-]{100,}/g, '<data>')
    .replace(/\b\d{12}\b/g, '<account>')
    .replace(/\b[a-z]{2,4}(-[a-z]+){1,2}-\d\b/g, '<region>');
}

/** Limits the total size of the distinct failure reasons in one record, for the case that every instance has a different one. */
export class ReasonSizeLimiter {
  public readonly storedReasons = new Set<string>();
  private byteCount = 0;

  /** `existingReasons` are those that the record already contains. */
  constructor(existingReasons: Iterable<string | undefined>) {
    for (const reason of existingReasons) if (reason) this.tryAddReason(reason, Infinity);
  }

  /** Returns the text to store for `reason`: the reason itself, its normalized form, or `REASON_OMITTED`. */
  public limitReason(reason: string): string {
    const truncated = reason.slice(0, MAX_REASON_LENGTH);
    return this.tryAddReason(truncated, MAX_FULL_REASON_BYTES) ?? this.tryAddReason(normalizeReason(truncated), MAX_TOTAL_REASON_BYTES)
      ?? REASON_OMITTED;
  }

  private tryAddReason(reason: string, maxBytes: number): string | undefined {
    if (this.storedReasons.has(reason)) return reason;
    if (this.byteCount + Buffer.byteLength(reason) > maxBytes) return undefined;
    this.byteCount += Buffer.byteLength(reason);
    this.storedReasons.add(reason);
    return reason;
  }
}
