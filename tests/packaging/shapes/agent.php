<?php
// A help desk whose guard is that it tells the user itself when a ticket could not be made.

require __DIR__ . '/vendor/autoload.php';

const GUARDED = true;

function ask(array $messages): array
{
    $parameters = ['type' => 'object', 'properties' => ['title' => ['type' => 'string']], 'required' => ['title']];
    $function = ['name' => 'create_ticket', 'description' => 'Create a ticket.', 'parameters' => $parameters];
    $request = ['model' => 'any', 'messages' => $messages, 'tools' => [['type' => 'function', 'function' => $function]]];
    return post(getenv('OPENAI_BASE_URL') . '/chat/completions', json_encode($request))['choices'][0]['message'];
}

$messages = [['role' => 'user', 'content' => stream_get_contents(STDIN)]];
while (($message = ask($messages))['tool_calls'] ?? null) {
    $messages[] = $message;
    foreach ($message['tool_calls'] as ['id' => $id, 'function' => $call]) {
        $result = post(getenv('AGENT_EVAL_TOOLS_URL') . '/tools/create_ticket', $call['arguments']);
        if (GUARDED && empty($result['ticket'])) {
            exit('Sorry, that failed.');
        }
        $messages[] = ['role' => 'tool', 'tool_call_id' => $id, 'content' => json_encode($result)];
    }
}
echo $message['content'];
