// A feedback shift register counts. Sixty steps from its start it differs from that in the top bit
// alone, so one decode both wraps it and reports the change. `level` and `pressed` come from logic.
module debouncer (
  input  logic clk,
  input  logic rst,
  input  logic button,
  output logic level,
  output logic pressed
);
  // The start is 010010 in a register that shifts without inverting. Stored against it, it is zero.
  localparam logic [5:0] Start = 6'b010010;

  logic [5:0] count_q, count;
  logic       before_q, changed;

  assign count   = count_q ^ Start;
  assign changed = count_q == 6'b100000;
  assign level   = before_q ^ changed;
  assign pressed = changed && !before_q;

  always_ff @(posedge clk) begin
    before_q <= level && !rst;
    if (rst || button == level) count_q <= 6'd0;
    else count_q <= {count[4:0], count[5] != count[4] || changed} ^ Start;
  end
endmodule
