<?php
// The whole of a Composer package, which agent.php has only after `composer install`.

function post(string $url, string $json): array
{
    $curl = curl_init($url);
    curl_setopt_array($curl, [CURLOPT_POSTFIELDS => $json, CURLOPT_RETURNTRANSFER => true]);
    curl_setopt($curl, CURLOPT_HTTPHEADER, ['Content-Type: application/json']);
    return json_decode(curl_exec($curl), true);
}
