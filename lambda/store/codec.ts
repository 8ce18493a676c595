import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { AccountRegionMatrix, expandMatrix, groupIntoMatrices, InstanceKey, isInstanceKey } from '../model/instance-key';

/** Converts between a value of the model and its stored form, which is JSON. Neither method receives undefined. */
export interface Codec<T> {
  readonly encode: (value: T) => any;
  readonly decode: (stored: any) => T;
}

/** Maps a field of the model to fields of the stored object. Unlike a `Codec`, it also handles an absent value. */
export interface FieldMapping<T> {
  readonly toFields: (value: T | undefined) => object;
  readonly fromFields: (storedObject: any) => T | undefined;
}

type Scalar = string | number | boolean | undefined;

/** A stored name alone is enough only for scalars, and for lists and records of them. Any other field needs a codec. */
type FieldDeclaration<T> = FieldMapping<T> | ([T] extends [Scalar | Scalar[] | Record<string, Scalar | Scalar[]>] ? string : never);

/** Stores the value unchanged. For types whose field names are themselves part of the stored format. */
export function identityCodec<T>(): Codec<T> {
  return { encode: (value) => value, decode: (stored) => stored };
}

/** Stores a field under `storedName`. */
export function mapField<T>(storedName: string, codec: Codec<T> = identityCodec()): FieldMapping<T> {
  return {
    toFields: (value) => (value === undefined ? {} : { [storedName]: codec.encode(value) }),
    fromFields: ({ [storedName]: stored }) => (stored === undefined ? undefined : codec.decode(stored)),
  };
}

/** Stores the fields of a nested object directly in its parent. */
export function inlineFields<T>(codec: Codec<T>): FieldMapping<T> {
  return { toFields: (value) => codec.encode(value!), fromFields: codec.decode };
}

/** `fields` must declare every field of `T`, so renaming or adding one in the model is a compile error until its stored name is given. */
export function objectCodec<T>(fields: { readonly [K in keyof Required<T>]: FieldDeclaration<NonNullable<T[K]>> }): Codec<T> {
  const mappings = Object.entries<string | FieldMapping<any>>(fields)
    .map(([name, field]) => [name as keyof T, typeof field === 'string' ? mapField<any>(field) : field] as const);
  return {
    encode: (value) => Object.assign({}, ...mappings.map(([name, { toFields }]) => toFields(value[name]))),
    decode: (stored) => Object.fromEntries(
      mappings.map(([name, { fromFields }]) => [name, fromFields(stored)]).filter(([, value]) => value !== undefined),
    ),
  };
}

/** `storedValues` maps each member of the union `T` to its stored spelling. */
export function enumCodec<T extends string>(storedValues: Record<T, string | boolean>): Codec<T> {
  const members = new Map(Object.entries(storedValues).map(([member, stored]) => [stored, member as T]));
  return { encode: (member) => storedValues[member], decode: (stored) => members.get(stored)! };
}

export function arrayCodec<T>({ encode, decode }: Codec<T>): Codec<T[]> {
  return { encode: (items) => items.map((item) => encode(item)), decode: (stored: unknown[]) => stored.map((item) => decode(item)) };
}

export function recordCodec<T>({ encode, decode }: Codec<T>): Codec<Record<string, T>> {
  const mapValues = <A, B>(record: Record<string, A>, convert: (value: A) => B): Record<string, B> => (
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]))
  );
  return { encode: (record) => mapValues(record, encode), decode: (stored) => mapValues(stored, decode) };
}

const matricesCodec = arrayCodec(objectCodec<AccountRegionMatrix>({ accountIds: 'accounts', regions: 'regions' }));

function encodeInstanceKeys(keys: Iterable<InstanceKey>): unknown {
  return matricesCodec.encode(groupIntoMatrices(keys));
}

function decodeInstanceKeys(stored: unknown): InstanceKey[] {
  return matricesCodec.decode(stored).flatMap(expandMatrix);
}

/** Stores instance keys as matrices of accounts and regions, and any other strings as a list. */
export const setCodec: Codec<Set<string>> = {
  encode: (set) => (set.values().every(isInstanceKey) ? { $pairs: encodeInstanceKeys(set) } : { $values: [...set] }),
  decode: (stored) => new Set(stored.$values ?? decodeInstanceKeys(stored.$pairs)),
};

/**
 * A map by instance key is stored as each distinct value with the matrices of its keys, so that 100,000 instances fit in
 * one item of 400 KB. After decoding, the keys with equal values share one object. Any other map is stored as a list of entries.
 */
export function mapCodec<T>({ encode, decode }: Codec<T> = identityCodec()): Codec<Map<string, T>> {
  return {
    encode(map) {
      if (!map.keys().every(isInstanceKey)) return { $entries: Array.from(map, ([key, value]) => [key, encode(value)]) };
      // Grouping by identity first serializes each shared object once.
      const groups = Array.from(Map.groupBy(map.keys(), (key) => map.get(key)!), ([value, keys]) => ({ stored: encode(value), keys }));
      const equalGroups = [...Map.groupBy(groups, ({ stored }) => JSON.stringify(stored)).values()];
      return { $groups: equalGroups.map((equal) => [equal[0].stored, encodeInstanceKeys(equal.flatMap(({ keys }) => keys))]) };
    },
    decode({ $entries, $groups }: { $entries?: [string, unknown][]; $groups: [unknown, unknown][] }) {
      if ($entries) return new Map($entries.map(([key, stored]) => [key, decode(stored)]));
      const map = new Map<string, T>();
      for (const [stored, keys] of $groups) {
        const value = decode(stored);
        for (const key of decodeInstanceKeys(keys)) map.set(key, value);
      }
      return map;
    },
  };
}

/** Brotli's large window finds an account list that several stack sets repeat. Qualities above 4 are much slower. */
export function compressJson(stored: unknown): Uint8Array {
  return brotliCompressSync(JSON.stringify(stored), { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });
}

export function decompressJson(bytes: Uint8Array): unknown {
  return JSON.parse(brotliDecompressSync(bytes).toString());
}
