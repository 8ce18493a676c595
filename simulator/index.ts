// The only module of the simulator that cli/ imports: the testing API, and the evaluation of CloudFormation templates.
export { getPartition } from './partitions';
export {
  Evaluator, expandLoops, getCreationOrder, isAssumed, isNoEcho, type ParameterDefinition, parseTemplate, StackFailure, type Template,
} from './template';
export * from './testing';
