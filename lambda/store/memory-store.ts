import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { RecordKind, RecordTypes } from './schema/record-kinds';
import { StateStore } from './state-store';

/** Keeps the records of one job in memory, after the state table has been deleted. It overrides only the methods that a removal calls. */
export class MemoryStore extends StateStore {
  private readonly recordsByKind = new Map<RecordKind, Map<string, unknown>>();

  constructor(client: DynamoDBClient) {
    super(client, '');
  }

  public async getRecord<K extends RecordKind>(kind: K, id: string): Promise<RecordTypes[K] | undefined> {
    return structuredClone(this.getRecordsById(kind).get(id));
  }

  public async listRecords<K extends RecordKind>(kind: K, idPrefix = ''): Promise<RecordTypes[K][]> {
    return [...this.getRecordsById(kind)].filter(([id]) => id.startsWith(idPrefix)).map(([, record]) => structuredClone(record));
  }

  public async putRecord<K extends RecordKind>(kind: K, id: string, record: RecordTypes[K]): Promise<void> {
    this.getRecordsById(kind).set(id, structuredClone(record));
  }

  public async deleteRecord(kind: RecordKind, id: string): Promise<void> {
    this.getRecordsById(kind).delete(id);
  }

  private getRecordsById<K extends RecordKind>(kind: K): Map<string, RecordTypes[K]> {
    return this.recordsByKind.getOrInsert(kind, new Map()) as Map<string, RecordTypes[K]>;
  }
}
