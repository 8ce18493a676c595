export * from './assumed-value';
export { getCreationOrder, getDependencies } from './dependencies';
export * from './evaluator';
export { expandLoops } from './for-each';
export { isNoEcho, type ParameterValues, applyParameterDefaults, resolveSsmParameters } from './parameters';
export * from './parse';
export * from './scalars';
export * from './template';
