import { createCipheriv, createDecipheriv, createHmac } from 'node:crypto';
import { TerminalError } from './errors';

const CIPHERTEXT_PREFIX = 'ordered-stacksets:encrypted:';
const ALGORITHM = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;
/** A plaintext is padded to a multiple of this length, so that its ciphertext does not show how short it is. */
const PADDING_BYTES = 32;

export function isCiphertext(value: string): boolean {
  return value.startsWith(CIPHERTEXT_PREFIX);
}

export function hasCiphertext(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(CIPHERTEXT_PREFIX);
}

/**
 * Deterministic authenticated encryption: AES-GCM whose IV is an HMAC of the plaintext.
 *
 * Equal values have equal ciphertexts. The provider therefore compares and hashes ciphertexts as it would the values,
 * and a hash of a ciphertext cannot be guessed without the key.
 */
export class Cipher {
  private readonly encryptionKey: Buffer;
  private readonly ivKey: Buffer;

  constructor(keyMaterial: string) {
    [this.encryptionKey, this.ivKey] = ['encryption', 'iv'].map((purpose) => createHmac('sha256', keyMaterial).update(purpose).digest());
  }

  /** Returns `value` itself if it is already a ciphertext. */
  public encrypt(value: string): string {
    if (isCiphertext(value)) return value;
    // `JSON.parse` ignores the trailing spaces.
    const json = JSON.stringify(value);
    const plaintext = Buffer.alloc(Math.ceil(Buffer.byteLength(json) / PADDING_BYTES) * PADDING_BYTES, ' ');
    plaintext.write(json);
    const iv = createHmac('sha256', this.ivKey).update(plaintext).digest().subarray(0, IV_BYTES);
    const cipher = createCipheriv(ALGORITHM, this.encryptionKey, iv);
    const body = Buffer.concat([cipher.update(plaintext), cipher.final()]);
    return CIPHERTEXT_PREFIX + Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64url');
  }

  /** Returns `value` itself if it is not a ciphertext, and undefined if another key encrypted it. */
  public tryDecrypt(value: string): string | undefined {
    if (!isCiphertext(value)) return value;
    const bytes = Buffer.from(value.slice(CIPHERTEXT_PREFIX.length), 'base64url');
    try {
      const decipher = createDecipheriv(ALGORITHM, this.encryptionKey, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
      return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString());
    } catch {
      return undefined;
    }
  }
}

export function createKeyChangedError(parameterName: string): TerminalError {
  return new TerminalError('EncryptionKeyChanged', `The stored value of the parameter ${parameterName} was encrypted with another key. `
    + 'Change the `revision` property and deploy again, which stores the value again.');
}
