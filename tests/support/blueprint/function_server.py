"""Serves scripts over gRPC on loopback, as function-python does: afresh on every call."""

import functools
import types
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from crossplane.function import response
from crossplane.function.proto.v1 import run_function_pb2_grpc as rpc

_compile = functools.cache(compile)


class ScriptRunner(rpc.FunctionRunnerServiceServicer):
    def __init__(self, pace):
        self._pace = pace

    def RunFunction(self, request, context):  # noqa: N802
        answer = response.to(request)
        module = types.ModuleType("script")
        module.compile = _compile  # A bundle's loader compiles each of its files.
        exec(_compile(request.input["script"], "<string>", "exec"), module.__dict__)
        module.compose(request, answer)
        answer.meta.ttl.FromTimedelta(answer.meta.ttl.ToTimedelta() / self._pace)
        return answer


@contextmanager
def function_server(credentials=None, address="127.0.0.1:0", pace=1):
    """Yields the address. Answers expire `pace` times sooner than the script says."""
    with ThreadPoolExecutor(max_workers=1) as pool:
        server = grpc.server(pool)
        rpc.add_FunctionRunnerServiceServicer_to_server(ScriptRunner(pace), server)
        if credentials:
            port = server.add_secure_port(address, credentials)
        else:
            port = server.add_insecure_port(address)
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(None).wait()
