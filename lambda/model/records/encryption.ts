/** Whether the state table may contain NoEcho values in clear text, which the release without encryption stored. */
export interface EncryptionRecord {
  /** The key that the record applies to. The rollback of an upgrade deletes the key, so the next upgrade starts with a new record. */
  readonly keyArn: string;
  /**
   * `upgrading`: a rollback can still restore the release without encryption, which must be able to use every record.
   * `migrating`: the upgrade has succeeded, and a job encrypts the existing records.
   */
  readonly status: 'upgrading' | 'migrating' | 'encrypted';
  /** While `upgrading`: the hashes of the ciphertexts of the values that are already stored in clear text. Those values stay so. */
  readonly clearTextIds?: string[];
}
