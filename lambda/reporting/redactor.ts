import { summarizeTemplate } from '../../lib/config/yaml/template-summary';
import { Cipher, isCiphertext } from '../model/cipher';
import { Definition, LiveStackSet, MASKED_VALUE } from '../model/definition';
import { formatProviderError } from '../model/errors';
import { OverrideValues } from '../model/overrides';
import { SecretDigest, StackSetRecord } from '../model/records/stack-set';
import { buildSecretPatterns, maskMatches } from './masking';
import { findSecrets } from './secret-digest';

/** Limits the size of the record while a stack set does not converge. The oldest values are dropped first. */
const MAX_PREVIOUS_VALUES = 10;

const WITHHELD_TEXT = formatProviderError('ReasonWithheld', 'The text may quote a NoEcho value, and the caller cannot read the '
  + 'encryption key that masking needs. Read the reason in the StackSets console.');

type RedactionState = Pick<StackSetRecord, 'redactedValues' | 'secretDigests' | 'encryptedDigests'>;

/**
 * Masks the NoEcho parameter values that AWS quotes in some status reasons and errors. It keeps its state in `record`.
 * Values are registered in their stored form, normally as ciphertexts, and `encryption.cipher` decrypts them for each text.
 */
export class Redactor {
  private readonly noEchoNames = new Set<string>();
  /** The number of secret parameters. Their deployed values are among the previous values until the run sends them. */
  private secretCount = 0;
  private valueGroups: Record<string, string>[] = [];
  /** Parameters of a template that synth could not read. Each may be NoEcho until DescribeStackSet returns its value. */
  private possibleSecrets: [name: string, value: string][] = [];
  /** Values that need no storing, because each run reads them again. */
  private readonly unstoredValues = new Set<string>();
  /** The stored values that this run has registered. */
  private readonly currentValues = new Set<string>();
  private readonly patternsByValue = new Map<string, RegExp[]>();

  constructor(private readonly record: RedactionState, private readonly salt: string, private readonly encryption: { readonly cipher?: Cipher }) {}

  /** True if a registered value is encrypted and the key has not been read. Every text is then withheld. */
  public get lacksCipher(): boolean {
    const { redactedValues = [], encryptedDigests = [] } = this.record;
    return !this.encryption.cipher && [redactedValues, encryptedDigests, this.possibleSecrets.map(([, value]) => value)].flat().some(isCiphertext);
  }

  /** Registers the parameter values and `overrides` that the run may send. */
  public registerParameters({ parameters, secretParameters, noEcho }: Definition, overrides: OverrideValues[]): void {
    this.secretCount = Object.keys(secretParameters).length;
    this.valueGroups = [parameters, ...overrides];
    if (noEcho) this.registerNoEchoNames(noEcho);
    else this.possibleSecrets = Object.entries(parameters);
  }

  /** Learns from the masked values in `live` which parameters are NoEcho, and from its template their defaults. */
  public updateFromStackSet({ parameters, templateBody }: LiveStackSet): void {
    const maskedNames = Object.keys(parameters).filter((name) => parameters[name] === MASKED_VALUE);
    if (this.valueGroups.length > 0) this.registerNoEchoNames(maskedNames);
    if (maskedNames.length > 0) listNoEchoDefaults(templateBody).forEach((value) => this.unstoredValues.add(value));
    this.possibleSecrets = this.possibleSecrets.filter(([name, value]) => parameters[name] !== this.decrypt(value));
  }

  /** Registers the values of secret parameters, which are in clear text. Without a key they are not stored. */
  public registerSecrets(secrets: string[]): void {
    const { cipher } = this.encryption;
    if (cipher) this.storeValues(secrets.map((secret) => cipher.encrypt(secret)));
    else secrets.forEach((secret) => this.unstoredValues.add(secret));
  }

  /** Deletes the stored values other than the registered parameters and `secrets`. Requires that no instance has another value. */
  public deletePreviousValues(secrets: string[]): void {
    // A value in clear text stays until an upgrade has succeeded, because the release that stored it may need it again.
    this.record.redactedValues &&= this.record.redactedValues.filter((value) => !isCiphertext(value));
    this.record.encryptedDigests = undefined;
    this.registerSecrets(secrets);
    this.storeValues([]);
  }

  /** Redacts the status reason of an instance. By then, DescribeStackSet has shown which parameters are NoEcho. */
  public redactReason(text: string, additionalValues: string[] = []): string {
    if (this.lacksCipher) return WITHHELD_TEXT;
    const { redactedValues = [], secretDigests = [], encryptedDigests } = this.record;
    const digests: SecretDigest[] = [...secretDigests, ...JSON.parse(this.decrypt(encryptedDigests ?? '[]') ?? '[]')];
    const values = [...additionalValues, ...redactedValues, ...this.unstoredValues, ...findSecrets(text, digests, this.salt)];
    const buildPatterns = (value: string): RegExp[] => buildSecretPatterns(this.decrypt(value) ?? '');
    return maskMatches(text, values.flatMap((value) => this.patternsByValue.getOrInsertComputed(value, buildPatterns)));
  }

  /** Redacts the error of a call or an operation, which can occur before the definition is stored. */
  public redactError(text: string): string {
    return this.redactReason(text, this.possibleSecrets.map(([, value]) => value));
  }

  private decrypt(value: string): string | undefined {
    return isCiphertext(value) ? this.encryption.cipher?.tryDecrypt(value) : value;
  }

  private registerNoEchoNames(names: string[]): void {
    names.forEach((name) => this.noEchoNames.add(name));
    this.storeValues(this.valueGroups.flatMap((group) => [...this.noEchoNames].flatMap((name) => group[name] ?? [])));
  }

  private storeValues(values: string[]): void {
    const { currentValues, record } = this;
    values.filter((value) => value !== MASKED_VALUE).forEach((value) => currentValues.add(value));
    const previousValues = (record.redactedValues ?? []).filter((value) => !currentValues.has(value));
    record.redactedValues = [...currentValues, ...previousValues.slice(0, Math.max(MAX_PREVIOUS_VALUES + this.secretCount, currentValues.size))];
  }
}

function listNoEchoDefaults(templateBody: string): string[] {
  try {
    return Object.values(summarizeTemplate(templateBody).parameters).flatMap(({ noEcho, defaultValue }) => (noEcho && defaultValue) || []);
  } catch {
    // AWS has accepted the template, so a syntax that this parser rejects must not fail the run.
    return [];
  }
}
