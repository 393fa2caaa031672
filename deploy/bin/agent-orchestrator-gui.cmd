@echo off
rem Without `call`, the other script takes over and its exit code is ours.
if "%~1"=="--stop" "%~dp0agent-orchestrator.cmd" stop
"%~dp0agent-orchestrator.cmd" start %*
