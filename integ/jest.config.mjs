import { baseProject } from '../test/support/jest-project.mjs';

export default { ...baseProject, testMatch: ['<rootDir>/*.test.ts'], testTimeout: 900_000, maxWorkers: '100%' };
