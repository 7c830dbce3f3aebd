// Distributed arithmetic: the history shifts a bit a cycle past one short adder. Five more shifts
// align and limit the result in place, and a flag stands in for a reset. A sample takes 15 cycles.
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
  // While adding, the steps are 6, 5, 2, 4, 0, 1, 3, 7. Then 6, 5, 2, 4, 0 align the result,
  // 1 offers it, and 3 waits for a sample.
  logic [2:0] step_q;
  logic       adding_q, fresh_q, turning, waiting, resting;

  assign turning   = &step_q[1:0];
  assign waiting   = !adding_q && !step_q[2] && step_q[0];
  assign resting   = waiting && !rst;
  assign in_ready  = turning && step_q[2];
  assign out_valid = waiting && !step_q[1];

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk, history_clk, low_clk, high_clk;
  assign step_clk    = clk || (resting && !(step_q[1] ? in_valid : out_ready));
  assign history_clk = clk || !adding_q;
  assign low_clk     = clk || resting;
  assign high_clk    = clk || (!adding_q && !waiting);

  always_ff @(posedge step_clk) begin
    step_q[0] <= rst || (turning ? adding_q && !step_q[2] : step_q[2] == step_q[1]);
    step_q[1] <= rst || step_q[0];
    step_q[2] <= !rst && step_q[1];
    adding_q  <= !rst && (turning ? !step_q[2] : adding_q);
    fresh_q   <= rst || (fresh_q && !in_ready);
  end

  // All samples are offset by 128, so no bit has a negative weight. The gain is 1, so the offset
  // comes out as it went in.
  logic [7:0] bits, x1_q, x2_q, y1_q, y2_q;
  logic [3:0] four;
  logic [1:0] two;
  logic       x0, x1, x2, y1, y2;

  assign bits = {!x[7], x[0], x[1], x[3], x[6], x[2], x[5], x[4]};
  assign four = step_q[2] ? bits[7:4] : bits[3:0];
  assign two  = step_q[1] ? four[3:2] : four[1:0];
  assign x0   = adding_q && (step_q[0] ? two[1] : two[0]);
  assign y    = y1_q ^ 8'h80;

  assign {x1, x2, y1, y2} = {x1_q[0], x2_q[0], y1_q[0], y2_q[0]} & {4{adding_q && !fresh_q}}
                          | {4{in_ready && fresh_q}};

  // The weight is 3 (x0 + 2 x1 + x2 + y1) + 8 (5 y1 - 3 y2). The last y2 is the adder's carry in.
  logic [7:0] sum;
  logic [6:0] weight, total_q;
  logic [2:0] count;
  logic       pair, eight, carry, over, under;

  assign pair   = x0 && x2 || (x0 ^ x2) && y1;
  assign count  = {pair && x1, pair ^ x1, x0 ^ x2 ^ y1};
  assign eight  = count[2] || &count[1:0];
  assign weight = {y2 && !y1, y1 ^ y2, y1 && y2 || (y1 ^ y2) && eight, y1 ^ y2 ^ eight,
                   count[2] || count[1] && !count[0], ^count[1:0], count[0]};

  always @* begin
    carry = y2;
    for (int i = 0; i < 7; i++) begin
      sum[i] = total_q[i] ^ weight[i] ^ carry;
      if (i == 6) sum[7] = total_q[i] && weight[i] || (total_q[i] ^ weight[i]) && !carry;
      carry = total_q[i] && weight[i] || (total_q[i] ^ weight[i]) && carry;
    end
  end

  assign {under, over} = total_q[6:5] & {2{!adding_q}};

  always_ff @(posedge history_clk) begin
    x1_q <= {x0, x1_q[7:1]};
    x2_q <= {x1, x2_q[7:1]};
    y2_q <= {y1, y2_q[7:1]};
  end

  // Aligning turns y1 and the low five bits of the total as one ring, which leaves e in the latter.
  always_ff @(posedge low_clk) begin
    y1_q <= {(sum[0] || over) && !under, y1_q[7:6], (y1_q[5] || over) && !under, y1_q[4:1]};
    total_q[4:0] <= {adding_q ? sum[5] : y1_q[0] && total_q[6:5] == 2'd0, sum[4:1]} & {5{!rst}};
  end

  always_ff @(posedge high_clk) total_q[6:5] <= sum[7:6] & {2{adding_q}};
endmodule
