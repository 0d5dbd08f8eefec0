<?php

// Runs PHPUnit, and again without any test file that kept it from starting: a fatal error cannot be caught.

namespace Provediff;

require __DIR__ . '/Events.php';
require __DIR__ . '/Suite.php';

function php(array $arguments, array $streams = [STDIN, STDOUT, STDERR]): int
{
    return proc_close(proc_open(array_merge([PHP_BINARY], $arguments), $streams, $pipes));
}

/** PHPUnit 10 replaced listeners with events. */
function hasEvents(string $program): bool
{
    if (is_dir($sources = Events::request('vendor') . '/phpunit/phpunit/src')) {
        return is_dir("$sources/Event");
    }
    php([$program, '--version'], [STDIN, ['file', __DIR__ . '/version.txt', 'w'], STDERR]);
    return !preg_match('/PHPUnit \d\./', file_get_contents(__DIR__ . '/version.txt'));
}

/** The error that a run printed before it ended, if that names the test file which it was loading. */
function printedError(string $printed, string $file): ?array
{
    $text = preg_replace('/\e\[[\d;]*m/', '', file_get_contents($printed, false, null, 0, 1 << 16));
    if (!preg_match('/' . preg_quote(basename($file), '/') . ':(\d+)/', $text, $place)) {
        return null;
    }
    $lines = array_filter(array_map('trim', explode("\n", $text)));
    return Events::failure('', implode(': ', array_slice($lines, 0, 2)), "$file:$place[1]");
}

function main(string $program, array $arguments): int
{
    $hasEvents = hasEvents($program);
    $suite = new Suite(Events::request('settings'), array_filter(Events::request('paths'), 'file_exists'), $hasEvents);
    $flags = ['-d', 'auto_prepend_file="' . __DIR__ . '/prepend.php"'];
    if (Events::request('watch')) {
        array_push($flags, '-d', 'pcov.enabled=1', '-d', 'pcov.directory="' . Events::request('checkout') . '"');
    }
    $note = __DIR__ . '/unloaded.json';
    $printed = __DIR__ . '/printed.txt';
    $hasDropped = false;
    while ($suite->files()) {
        $settings = $suite->save();
        $streams = [STDIN, ['file', $printed, 'w'], STDERR];
        $status = php(array_merge($flags, [$program, '--configuration', $settings], $arguments), $streams);
        unlink($settings);
        readfile($printed);
        $unloaded = is_file($note) ? json_decode(file_get_contents($note), true) : ['error' => null, 'included' => []];
        ['error' => $error, 'included' => $included] = $unloaded;
        is_file($note) && unlink($note);
        $tests = array_intersect($included, $suite->files());
        if (!$error && $tests && $status) {
            $error = printedError($printed, end($tests));
        }
        if (!$error) {
            // Newer versions fail when a filter matches nothing.
            $ranNothing = Events::request('selection') && is_file(__DIR__ . '/ran-nothing');
            return ($ranNothing ? 0 : $status) ?: (int) $hasDropped;
        }
        if (!$tests) {
            $own = preg_grep('~^' . preg_quote(Events::request('checkout'), '~') . '/(?!.*vendor/)~', $included);
            $own ? Events::emit('load-error', ['file' => reset($own)] + $error) : Events::emit('problem', $error);
            return $status ?: 1;
        }
        Events::emit('load-error', ['file' => end($tests)] + $error);
        $suite->drop(end($tests));
        $hasDropped = true;
    }
    Events::emit('begin');
    Events::emit('end');
    return (int) $hasDropped;
}

exit(main($argv[1], array_slice($argv, 2)));
