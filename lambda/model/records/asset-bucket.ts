/** A regional bucket of file assets. The record is written after the bucket exists. Both are deleted with the last user. */
export interface AssetBucketRecord {
  readonly name: string;
  readonly region: string;
  /** By stack set name. */
  readonly users: Record<string, AssetBucketUser>;
}

export interface AssetBucketUser {
  /** The first revision in which the stack set had assets in this region. */
  readonly firstRevision: string;
  /** Whether the stack set or its stacks were retained, and so need the assets without a stack set record. */
  readonly retained?: boolean;
}
