#!/bin/sh
# Fetches PostgreSQL's parser as WebAssembly and compiles it into target/classes, unless that is done.
# Maven runs it: build-parser.sh JDK_BIN CHICORY_VERSION CLASSPATH
set -eu
version=18.1.5
sha256=52367cfeeb0732877fb98a9743bf4681fe628f13f87df19d619cfb386e02bcf3
work=target/parser
out=target/classes/dev/countersign/guard/wasm
archive=$work/libpg-query-$version.tgz

stamp="$2 $(cat src/build/* | cksum)"
[ "$(cat $out/stamp 2>/dev/null)" = "$stamp" ] && exit 0

mkdir -p $work
if [ ! -f $archive ]; then
  command -v npm >/dev/null || {
    echo "npm is needed once, to fetch PostgreSQL's parser. Install Node.js and build again." >&2
    exit 1
  }
  (cd $work && npm pack --prefer-offline --loglevel=error libpg-query@$version >/dev/null)
fi
found=$( (sha256sum $archive 2>/dev/null || shasum -a 256 $archive) | cut -d ' ' -f 1)
if [ "$found" != $sha256 ]; then
  rm $archive
  echo "libpg-query $version has SHA-256 $found, not $sha256. Check your npm registry." >&2
  exit 1
fi

rm -rf $out
mkdir -p $out
tar -xzf $archive -C $work
cp $work/package/LICENSE $out/LICENSE
"$1/javac" -J-XX:TieredStopAtLevel=1 -proc:none -cp "$3" -d $work/tools src/build/*.java
"$1/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xss16m -cp "$3:$work/tools" CompileParser \
  $work/package/wasm/libpg-query.wasm target/classes
echo "$stamp" >$out/stamp
