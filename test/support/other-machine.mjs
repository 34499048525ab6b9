// Loaded into a command so that it takes itself to run on the host that PRAVO_TEST_HOST names. Other
// processes then cannot tell whether it lives, as with a real one.
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";

os.hostname = () => process.env.PRAVO_TEST_HOST;
syncBuiltinESMExports();
