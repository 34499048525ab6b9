#!/usr/bin/env node
// CommonJS, by the package.json beside it: Node takes a tenth of a short run to set up its module loader.
require("../dist/launch.cjs");
