#!/usr/bin/env node
// CommonJS, by the package.json beside it: that spares each run the setting up of Node's module loader.
require("../dist/launch.cjs");
