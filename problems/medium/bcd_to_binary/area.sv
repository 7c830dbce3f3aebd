// Horner's rule on the input that the source holds, six bits of the total a cycle, so one short
// adder serves. The last step is not stored: it drives the result. A number takes 18 cycles.
module bcd_to_binary (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] digits,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] value,
  output logic        invalid
);
  function automatic logic [7:0] ripple(input logic [7:0] p, q, input logic carry);
    for (int i = 0; i < 8; i++) begin
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] ^ q[i] ? carry : p[i];
    end
  endfunction

  logic [17:0] total_q;
  logic [9:0]  step;
  logic [5:0]  chunk, bad;
  logic [4:0]  low;
  logic [3:0]  digit, carry, carry_q;
  logic [2:0]  place_q;  // a Johnson counter
  logic [1:0]  third_q;  // 00, 01, 10

  assign out_valid = third_q[1] && place_q[2] && !place_q[1];
  assign in_ready  = out_valid && out_ready;

  always @* begin
    digit = digits[23:20] & {4{!place_q[2] && !place_q[0]}}
          | digits[19:16] & {4{!place_q[1] && place_q[0]}}
          | digits[15:12] & {4{!place_q[2] && place_q[1]}}
          | digits[11:8] & {4{place_q[2] && place_q[0]}}
          | digits[7:4] & {4{place_q[1] && !place_q[0]}}
          | digits[3:0] & {4{place_q[2] && !place_q[1]}};
  end

  // Ten times the chunk, and a carry of at most 9. Then the low bits can't pass 7.
  assign chunk = place_q[2] || place_q[0] ? total_q[5:0] : 6'd0;
  assign carry = third_q == 2'd0 ? digit : carry_q;
  assign low   = 5'(ripple(8'(chunk[1:0]), 8'(carry[2:1]), 1'b0));
  assign step  = {7'(ripple(8'(chunk), 8'(chunk[5:2]), low[2] || carry[3])), low[1:0], carry[0]};
  assign value = {step[7:0], total_q[17:6]};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || !(!out_valid || out_ready || !in_valid);
  always_ff @(posedge step_clk) begin
    total_q <= value[17:0];
    carry_q <= step[9:6];
    third_q <= in_valid ? {third_q[0], third_q == 2'd0} : 2'd0;
    place_q <= !in_valid ? 3'd0 : third_q[1] ? {place_q[1:0], !place_q[2]} : place_q;
  end

  for (genvar i = 0; i < 6; i++) assign bad[i] = digits[4*i+3] && |digits[4*i+1+:2];
  assign invalid = |bad;
endmodule
