#!/usr/bin/env bash
# Usage: local-cluster.sh [GPUS]
# After `mvn package`, runs the example on a master, a worker and two executors, which listen only on the loopback
# address. With GPUS, there is an executor for each of that many GPUs.
set -euo pipefail
gpus=${1:-0}
cd "$(dirname "$0")/target"

export SPARK_HOME=$PWD/spark SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1
executors=$((gpus > 0 ? gpus : 2))
settings=(
  spark.driver.host=127.0.0.1 spark.ui.enabled=false spark.log.level=WARN spark.task.maxFailures=1
  spark.executor.cores=1 spark.executor.memory=512m "spark.cores.max=$executors"
  spark.scheduler.minRegisteredResourcesRatio=1 spark.scheduler.maxRegisteredResourcesWaitingTime=300s
)
if ((gpus > 0)); then
  addresses=$(seq -s, -f '"%g"' 0 $((gpus - 1)))
  echo "[{\"id\": {\"componentName\": \"spark.worker\", \"resourceName\": \"gpu\"}, \"addresses\": [$addresses]}]" \
    >gpus.json
  settings+=("spark.worker.resourcesFile=$PWD/gpus.json" "spark.worker.resource.gpu.amount=$gpus"
    spark.executor.resource.gpu.amount=1 spark.task.resource.gpu.amount=1)
fi

# What spark-submit would open.
opens=()
for package in java.lang java.lang.invoke java.net java.nio java.util java.util.concurrent sun.nio.ch; do
  opens+=("--add-opens=java.base/$package=ALL-UNNAMED")
done
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx1g "${opens[@]}" -cp "$SPARK_HOME/jars/*" \
  org.apache.spark.deploy.SparkSubmit --master "local-cluster[1,$executors,$((512 * executors))]" \
  "${settings[@]/#/--conf=}" --jars lib/tornado-cuda.jar --class tornado.examples.spark.SquareBlocks spark-example.jar
