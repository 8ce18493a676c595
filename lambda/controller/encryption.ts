import { computeHash } from '../../lib/contract/hash';
import { Clients } from '../aws/clients';
import { readReferencedSecret } from '../aws/definition-references';
import { readStackPhase } from '../aws/parent-stack';
import { Cipher, createKeyChangedError, isCiphertext } from '../model/cipher';
import { isTerminalError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { EncryptionRecord } from '../model/records/encryption';
import { listSecretValues } from '../model/secret-values';
import { ENCRYPTION_RECORD_ID } from '../store/schema/record-kinds';
import { StateStore } from '../store/state-store';

/** A failed read of the key is not repeated for this long, so that a caller who may not read it makes few denied calls. */
const KEY_RETRY_DELAY_MS = 2000;

export interface EncryptionKey {
  /** The ARN of the Secrets Manager secret that holds the key material. */
  readonly keyArn: string;
  readonly clients: Clients;
  readonly store: StateStore;
  readonly stackId: string;
}

/** Converts a NoEcho value, or a hash of one, to the form in which it is stored. */
export type Encryptor = (value: string) => string;

/** Access to the key of one stack. `key` is absent if the stack does not exist, or if the release without encryption deployed it. */
export class Encryption {
  /** Set once the key has been read. */
  public cipher?: Cipher;
  private keyRead?: { readonly cipher: Promise<Cipher>; readonly startedAt: number };
  private finalRecord?: EncryptionRecord;

  constructor(public readonly key?: EncryptionKey) {}

  public async loadCipher(): Promise<Cipher | undefined> {
    if (this.cipher || !this.key) return this.cipher;
    if (!this.keyRead || Date.now() - this.keyRead.startedAt > KEY_RETRY_DELAY_MS) {
      this.keyRead = { cipher: readCipher(this.key), startedAt: Date.now() };
    }
    return this.cipher = await this.keyRead.cipher;
  }

  /** Like `loadCipher`, but returns undefined if the key does not exist or the caller may not read it. */
  public async loadCipherIfReadable(): Promise<Cipher | undefined> {
    try {
      return await this.loadCipher();
    } catch (error) {
      if (isTerminalError(error)) return undefined;
      throw error;
    }
  }

  /** Returns the stored record of the key, or else the one to store. Requires a key. */
  public async loadRecord(): Promise<EncryptionRecord> {
    if (this.finalRecord) return this.finalRecord;
    const { store, keyArn } = this.key!;
    const stored = await store.getRecord('encryption', ENCRYPTION_RECORD_ID);
    if (stored?.keyArn !== keyArn) return this.buildInitialRecord();
    if (stored.status === 'encrypted') this.finalRecord = stored;
    return stored;
  }

  /**
   * Until an upgrade has succeeded, the result leaves two kinds of value in clear text. Those that are already stored so keep their
   * hashes, so that the upgrade changes no instance. Those of a rollback are read next by the release without encryption.
   */
  public async createEncryptor(): Promise<Encryptor> {
    if (!this.key) return (value) => value;
    const [cipher, { status, clearTextIds }] = await awaitAllOrThrow([this.loadCipher(), this.loadRecord()]);
    const phase = status === 'upgrading' ? await readStackPhase(this.key.clients.cloudFormation, this.key.stackId) : undefined;
    if (phase === 'rollback' || phase === 'rollbackCleanup') return (value) => value;
    const exemptIds = new Set(clearTextIds);
    return (value) => {
      const ciphertext = cipher!.encrypt(value);
      return exemptIds.has(computeHash(ciphertext)) ? value : ciphertext;
    };
  }

  /** Returns `parameters` with every ciphertext decrypted. Reads the key only if there is one. */
  public async decryptParameters(parameters: Record<string, string>): Promise<Record<string, string>> {
    if (!Object.values(parameters).some(isCiphertext)) return parameters;
    const cipher = await this.loadCipher();
    return Object.fromEntries(Object.entries(parameters).map(([name, value]) => {
      const plaintext = cipher?.tryDecrypt(value);
      if (plaintext === undefined) throw createKeyChangedError(name);
      return [name, plaintext];
    }));
  }

  private async buildInitialRecord(): Promise<EncryptionRecord> {
    const { store, keyArn } = this.key!;
    if ((await store.listRecords('plan')).length === 0) return { keyArn, status: 'encrypted' };
    const [cipher, waves, stackSets] = await awaitAllOrThrow([this.loadCipher(), store.listRecords('wave'), store.listRecords('stackSet')]);
    const storedValues = new Set([
      ...waves.flatMap((wave) => wave.stackSets).flatMap(listSecretValues),
      ...stackSets.flatMap(({ appliedDefinition, activeBatch }) => [appliedDefinition?.requestHashes, activeBatch?.definitionHashes])
        .flatMap((hashes) => hashes?.secrets ?? []),
    ]);
    return { keyArn, status: 'upgrading', clearTextIds: Array.from(storedValues, (value) => computeHash(cipher!.encrypt(value))) };
  }
}

async function readCipher({ clients, keyArn }: EncryptionKey): Promise<Cipher> {
  return new Cipher(await readReferencedSecret(clients.options, { service: 'secretsmanager', id: keyArn }, `the encryption key ${keyArn}`));
}
