// A feedback shift register counts. A thousand steps from its start it differs from that in the top
// bit alone, so one decode wraps it and gives both reports, which need no flops of their own.
module watchdog_timer (
  input  logic clk,
  input  logic rst,
  input  logic kick,
  output logic early,
  output logic late
);
  localparam logic [9:0] Start = 10'b0101101101;

  logic [9:0] age_q;
  logic       open_q, fresh, opening;

  // No age from 1 to 98 has these five bits of age 99.
  assign fresh   = age_q[8:0] == Start[8:0];
  assign opening = (age_q & 10'b0011100001) == 10'b0011100000;

  // `open_q` is cleared a cycle late, so at age 0 it tells when the kick came.
  assign late  = fresh && age_q[9];
  assign early = fresh && !open_q;

  always_ff @(posedge clk) begin
    open_q <= rst || (!fresh && (open_q || (opening && !kick)));
    age_q  <= rst || kick ? Start : {~age_q[8:0], age_q[9] != age_q[6] || fresh};
  end
endmodule
