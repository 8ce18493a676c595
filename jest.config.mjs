import { baseProject } from './test/support/jest-project.mjs';

/** Directories of test/ whose tests deploy to the simulator or start processes. The others make up the quick run. */
const SLOW_PROJECTS = {
  deploy: ['stages', 'deploy', 'assets', 'migration', 'simulator', 'bench'],
  command: ['cli'],
  upgrade: ['upgrade'],
  property: ['property'],
};

const toRoot = (directory) => `<rootDir>/test/${directory}/`;

export default {
  maxWorkers: '100%',
  testTimeout: 600_000,
  projects: [
    { ...baseProject, displayName: 'unit', roots: [toRoot('.')], testPathIgnorePatterns: Object.values(SLOW_PROJECTS).flat().map(toRoot) },
    ...Object.entries(SLOW_PROJECTS).map(([displayName, directories]) => ({ ...baseProject, displayName, roots: directories.map(toRoot) })),
  ],
};
