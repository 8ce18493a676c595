import { testSeeds } from './seeds';

testSeeds(101, 100);
