// Distributed arithmetic: the history shifts a bit a cycle past one short adder, and the total's
// low bits fill the space that it leaves. One flag stands in for the history's reset.
module biquad_filter (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic signed [7:0] x,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [7:0] y
);
  function automatic logic [7:0] ripple(input logic [7:0] p, q, input logic carry);
    for (int i = 0; i < 8; i++) begin
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] && q[i] || (p[i] ^ q[i]) && carry;
    end
  endfunction

  logic [15:0] xs_q;
  logic [14:0] whole;
  logic [7:0]  weight, total, y1_q, y2_q;
  logic [6:0]  total_q;
  logic [3:0]  inputs, past;
  logic [2:0]  step_q;
  logic        warm_q, x_bit, x1, x2, y1, y2, fits;

  assign out_valid = &step_q;
  assign in_ready  = out_valid && out_ready;

  // All samples are offset by 128, so no bit has a negative weight. The gain is 1, so the offset
  // comes out as it went in.
  assign x_bit = 1'({!x[7], x[6:0]} >> step_q);
  assign past  = {y2_q[0], y1_q[0], xs_q[0], xs_q[8]};
  assign {y2, y1, x2, x1} = warm_q ? past : {4{out_valid}};

  // 3 x + 6 x1 + 3 x2, and then 43 y1 - 23 y2, which is 0, 43, -23 or 20.
  assign inputs = {x1 && (x_bit || x2), x1 ? x_bit == x2 : x_bit && x2, x1 ? !x_bit && !x2
      : x_bit || x2, x_bit ^ x2};
  assign weight = ripple(8'(inputs), {{2{y2 && !y1}}, y1 ^ y2, y1 && y2, y1
      ^ y2, y1 && y2, y1 && !y2, y1 ^ y2}, 1'b0);
  assign total = ripple({total_q[6], total_q}, weight, 1'b0);
  assign whole = {total, y1_q[7:1]};
  assign fits  = whole[14:13] == 2'b00;
  assign y     = (fits ? whole[12:5] : {8{!whole[14]}}) ^ 8'h80;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || !(rst || in_valid && (!out_valid || out_ready));
  always_ff @(posedge step_clk) begin
    step_q  <= rst ? 3'd0 : step_q + 3'd1;
    warm_q  <= !rst && (warm_q || out_valid);
    xs_q    <= {x_bit, xs_q[15:9], x1, xs_q[7:1]};
    y2_q    <= {y1, y2_q[7:1]};
    y1_q    <= out_valid ? y ^ 8'h80 : whole[7:0];
    total_q <= total[7:1] & {7{!rst && !out_valid}}
        | 7'(whole[4:0] & {5{!rst && out_valid && fits}});
  end
endmodule
