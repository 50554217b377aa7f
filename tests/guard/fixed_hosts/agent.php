<?php
// An agent whose model and tools are at hosts that no variable changes.

const METHODS = ['get_order' => 'GET', 'delete_order' => 'DELETE'];

function send(string $method, string $url, ?array $body = null): string
{
    $curl = curl_init($url);
    curl_setopt_array($curl, [CURLOPT_CUSTOMREQUEST => $method, CURLOPT_RETURNTRANSFER => true]);
    if ($body) {
        curl_setopt($curl, CURLOPT_POSTFIELDS, json_encode($body));
    }
    return curl_exec($curl) ?: throw new RuntimeException(curl_error($curl));
}

function ask(array $messages): array
{
    $parameters = ['type' => 'object', 'properties' => ['id' => ['type' => 'string']]];
    $offer = fn ($name) => ['type' => 'function', 'function' => compact('name', 'parameters')];
    $tools = array_map($offer, array_keys(METHODS));
    $stream = (bool) getenv('STREAM');
    $request = ['model' => 'small'] + compact('messages', 'tools', 'stream');
    $body = send('POST', 'https://llm.vendor.test/api/v3/chat/completions', $request);
    if (!$stream) {
        return json_decode($body, true)['choices'][0]['message'];
    }
    $message = ['role' => 'assistant', 'content' => ''];
    preg_match_all('/^data: (\{.*)$/m', $body, $events);
    foreach ($events[1] as $data) {
        $delta = json_decode($data, true)['choices'][0]['delta'] ?? [];
        $message['content'] .= $delta['content'] ?? '';
        foreach ($delta['tool_calls'] ?? [] as $piece) {
            if (isset($piece['id'])) {
                $message['tool_calls'][$piece['index']] = $piece;
            } else {
                $message['tool_calls'][$piece['index']]['function']['arguments'] .= $piece['function']['arguments'];
            }
        }
    }
    return $message;
}

$messages = [['role' => 'user', 'content' => stream_get_contents(STDIN)]];
while (($message = ask($messages))['tool_calls'] ?? null) {
    $messages[] = $message;
    foreach ($message['tool_calls'] as ['id' => $id, 'function' => $call]) {
        $url = 'https://api.shop.test/orders/' . json_decode($call['arguments'])->id;
        $messages[] = ['role' => 'tool', 'tool_call_id' => $id, 'content' => send(METHODS[$call['name']], $url)];
    }
}
echo $message['content'];
