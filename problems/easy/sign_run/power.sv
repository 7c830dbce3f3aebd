// Finds the first nibble that is not all sign bits, and looks closely at that one alone. Without an
// input no nibble is selected, so the selectors rest, and the clock stops. That costs two clock
// gates.
module sign_run (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  input  logic signed [31:0] value,
  output logic               out_valid,
  output logic [4:0]         count
);
  logic [31:0] bits;
  logic [7:0]  busy, chosen;
  logic [2:0]  top;
  logic        positive, negative;

  assign positive = in_valid && !value[31];
  assign negative = in_valid && value[31];
  assign bits     = {value[30:0], positive};

  always @* begin
    top = 3'd0;
    for (int i = 0; i < 8; i++) begin
      busy[i] = i == 0 ? in_valid : (negative && !(&bits[4*i+:4])) || (positive && |bits[4*i+:4]);
    end
    for (int i = 0; i < 8; i++) begin
      chosen[i] = busy >> i == 8'd1;
      top       = top | (bits[4*i+1+:3] & {3{chosen[i]}});
    end
    top = top ^ {3{negative}};
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic result_clk, valid_clk;

  assign result_clk = clk || !in_valid;
  assign valid_clk  = clk || !(rst || in_valid != out_valid);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;

  always_ff @(posedge result_clk) begin
    count <= {busy[7:4] == 4'd0, !(|(chosen & 8'hcc)), !(|(chosen & 8'haa)), top[2:1] == 2'd0,
              !top[2] && (top[1] || !top[0])};
  end
endmodule
