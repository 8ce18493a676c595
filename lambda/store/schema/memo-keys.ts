// The stored keys of schema version 1. A job can start under one release and continue under another, so rename none.

import { StackPhase } from '../../model/stack';
import { StackSetResult } from '../../model/stack-set-result';
import { arrayCodec, Codec, identityCodec, mapCodec, mapField, objectCodec, setCodec } from '../codec';
import { organizationCodec } from './plan';
import { stackSetResultCodec } from './wave';

/** The key of an entry in `JobRecord.memoizedResults`, and the codec of its value. */
export interface MemoKey<T> {
  readonly storedKey: string;
  readonly codec: Codec<T>;
}

/** What the deployment that is being rolled back did to one stack set. */
export interface StackSetChangeSummary {
  readonly name: string;
  readonly hasUpdates?: boolean;
  readonly rollbackAttempted?: boolean;
  readonly hasCreatedInstances: boolean;
}

/** The result of reconciling the waves of one plan. */
export interface PlanReconciliation {
  readonly results: StackSetResult[];
  readonly failure?: string;
}

function declareKey<T>(storedKey: string, codec: Codec<T> = identityCodec()): MemoKey<T> {
  return { storedKey, codec };
}

const resultsCodec = arrayCodec(stackSetResultCodec);

/** Every key under which a job memoizes a result. */
export const MEMO_KEYS = {
  precondition: declareKey<boolean>('due'),
  stackPhase: declareKey<StackPhase>('stable'),
  undoLogsCommitted: declareKey<void>('commit'),
  failedDeletion: declareKey<string | undefined>('failedDeletion'),
  queriedAccountIds: declareKey<string[]>('asked'),
  organization: declareKey('organization', organizationCodec),
  /** The same stored key as `organization`: no job uses both. */
  organizationId: declareKey<string>('organization'),
  /** The value is the wave's previous held-back accounts, which only the released code reads. */
  requestStored: declareKey<string[]>('begun'),
  hasChanges: (stageIndex: number, name: string) => declareKey<boolean>(`hasChanges/${stageIndex}/${name}`),
  updatedStackSetNames: declareKey<string[]>('changed'),
  changeSummaries: declareKey('touched', arrayCodec(objectCodec<StackSetChangeSummary>({
    name: 'name', hasUpdates: 'changed', rollbackAttempted: 'tried', hasCreatedInstances: 'grown',
  }))),
  unreachedInstances: declareKey('unreachedInstances', mapCodec(setCodec)),
  duePlanIds: declareKey<string[]>('duePlans'),
  unprovisionedAccounts: (planId: string) => declareKey<string[]>(`unprovisioned/${planId}`),
  deletionsRecorded: (planId: string) => declareKey<void>(`deletions/${planId}`),
  stackSetMoved: (name: string) => declareKey<boolean>(`moved/${name}`),
  assetsPublished: (region: string) => declareKey<void>(`publish/${region}`),
  planRemovalResults: (planId: string) => declareKey(`removed/${planId}`, resultsCodec),
  planReconciliation: (planId: string) => declareKey(`deployed/${planId}`, objectCodec<PlanReconciliation>({
    results: mapField('outcomes', resultsCodec), failure: 'failure',
  })),
  stackSetResult: ({ waveKey }: RunKey, name: string) => declareKey(`${waveKey}/${name}`, stackSetResultCodec),
};

/** Distinguishes the runs of one job. `key` is part of `RunState.runId`, and `waveKey` is part of the key of the memoized result. */
export interface RunKey {
  readonly key: string;
  readonly waveKey: string;
}

function declareRunKey(key: string, waveKey = key): RunKey {
  return { key, waveKey };
}

const ROLLBACK_PASS_NAMES = { beforeRemoval: 'before', afterRemoval: 'after', firstRetry: 'again', secondRetry: 'last', refresh: 'refresh' };

export type RollbackPass = keyof typeof ROLLBACK_PASS_NAMES;

export const RUN_KEYS = {
  deploy: (stageIndex: number) => declareRunKey(`deploy/${stageIndex}`),
  findChanges: (stageIndex: number) => declareRunKey(`findChanges/${stageIndex}`),
  reconcile: (planId: string, runOrder: number) => declareRunKey(`${planId}/${runOrder}`),
  drift: declareRunKey('drift'),
  rollBackWave: (waveIndex: number) => declareRunKey(waveIndex === 0 ? 'restore' : `restore/${waveIndex}`),
  completeRollback: (pass: RollbackPass, planId: string, runOrder: number) => declareRunKey(`${ROLLBACK_PASS_NAMES[pass]}/${planId}/${runOrder}`),
  /** `scope` distinguishes several removals of one job. */
  remove: (scope: string, runOrder: number) => declareRunKey(`remove${scope}`, `remove${scope}/${runOrder}`),
  revertAdoption: (runOrder: number) => declareRunKey('release', `release/${runOrder}`),
};
