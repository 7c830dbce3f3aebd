// Instructions execute straight from the fetch queue, and wait in a ring of three entries, which is just
// the data bus's latency. One that needs a load's result takes its other operand along to a second ALU,
// which reads the last three results and not the register file. Whatever is irregular is fetched again:
// a wrong guess of a late branch, or a load that is answered before its turn. One adder serves addresses,
// far jumps and division, and storage is latches. The cost is a long cycle, and slow irregular buses.
module rv32im_core (
  input  logic        clk,
  input  logic        rst,
  input  logic        irq,
  output logic        imem_valid,
  input  logic        imem_ready,
  output logic [31:0] imem_addr,
  input  logic        imem_rvalid,
  input  logic [31:0] imem_rdata,
  input  logic        imem_rerror,
  output logic        dmem_valid,
  input  logic        dmem_ready,
  output logic [31:0] dmem_addr,
  output logic        dmem_write,
  output logic [3:0]  dmem_strobe,
  output logic [31:0] dmem_wdata,
  input  logic        dmem_rvalid,
  input  logic [31:0] dmem_rdata,
  input  logic        dmem_rerror,
  output logic        retire_valid,
  output logic [31:0] retire_pc,
  output logic        retire_trap,
  output logic [4:0]  retire_rd,
  output logic [31:0] retire_value
);
  // ---------------------------------------------------------------- Fetch and decode
  logic [31:2] pc_q;
  logic [31:0] instr, sum;
  logic [5:0]  guess;
  logic        fetched, fetch_failed, guessed;
  logic        second_q;  // the second step of a jump, a CSR access or a crossing access
  logic        drain_q;   // the oldest entry traps or is replayed, once the data bus is idle

  wire [6:0] opcode = instr[6:0];
  wire [4:0] rd     = instr[11:7];
  wire [2:0] funct3 = instr[14:12];
  wire [4:0] rs1    = instr[19:15];
  wire [4:0] rs2    = instr[24:20];
  wire [6:0] funct7 = instr[31:25];

  wire [11:0] csr        = instr[31:20];
  wire        csr_writes = !funct3[1] || rs1 != 5'd0;
  wire        csr_ok     = csr == 12'h300 || csr[11:1] == 11'h182 || csr[11:2] == 10'h0d0
                        || csr == 12'hb02 || (csr == 12'hc02 && !csr_writes);
  // 0: mstatus, 1: minstret, 2: mie, 3: mtvec, 4: mscratch, 5: mepc, 6: mcause, 7: mtval
  wire [2:0]  csr_index  = csr[6] ? {1'b1, csr[1:0]} : {1'b0, csr[2], csr[1] || csr[0]};

  logic irq_q, mie_q, mpie_q, meie_q, held_q, sent_q, dividing;
  wire interrupt = irq_q && mie_q && meie_q && !second_q && !held_q && !sent_q && !dividing;
  wire sound     = !interrupt && !fetch_failed;
  wire funct7_ok = funct7 == 7'h00 || (funct7 == 7'h20 && (funct3 == 3'd0 || funct3 == 3'd5));
  wire is_lui    = sound && opcode == 7'h37;
  wire is_auipc  = sound && opcode == 7'h17;
  wire is_jal    = sound && opcode == 7'h6f;
  wire is_jalr   = sound && opcode == 7'h67 && funct3 == 3'd0;
  wire is_branch = sound && opcode == 7'h63 && funct3[2:1] != 2'b01;
  wire is_load   = sound && opcode == 7'h03 && funct3 != 3'd3 && funct3 < 3'd6;
  wire is_store  = sound && opcode == 7'h23 && funct3 < 3'd3;
  wire is_op_imm = sound && opcode == 7'h13 && (funct3[1:0] != 2'b01 || funct7_ok);
  wire is_op     = sound && opcode == 7'h33 && funct7_ok;
  wire is_mul    = sound && opcode == 7'h33 && funct7 == 7'h01 && !funct3[2];
  wire is_div    = sound && opcode == 7'h33 && funct7 == 7'h01 && funct3[2];
  wire is_fence  = sound && opcode == 7'h0f && funct3[2:1] == 2'd0;
  wire is_csr    = sound && opcode == 7'h73 && funct3[1:0] != 2'd0 && csr_ok;
  wire is_system = sound && instr[19:0] == 20'h00073;
  wire is_call   = is_system && csr[11:1] == 11'd0;  // ecall or ebreak
  wire is_mret   = is_system && csr == 12'h302;
  wire is_wfi    = is_system && csr == 12'h105;
  wire is_fencei = is_fence && funct3[0];
  wire is_memory = is_load || is_store;
  wire is_alu    = is_op || is_op_imm;
  wire is_jump   = is_jal || is_jalr || is_mret;

  wire uses_rs2  = (is_branch && !second_q) || is_store || is_op || is_mul || is_div;
  wire uses_rs1  = uses_rs2 || is_jalr || is_load || is_op_imm || (is_csr && !funct3[2]);
  wire writes_rd = is_lui || is_auipc || is_jal || is_jalr || is_load || is_alu || is_mul || is_div || is_csr;
  wire legal     = writes_rd || is_branch || is_store || is_fence || is_mret || is_wfi;
  wire illegal   = sound && !legal && !is_call;

  // ---------------------------------------------------------------- The ring and the operands
  logic [2:0]      head_q, tail_q, live_q;  // one bit for each entry
  logic [2:0]      unknown, risky, match1, match2;
  logic [3*32-1:0] early_values, late_values;
  logic [31*32-1:0] registers;
  logic [31:0]     a, b;

  function automatic logic [2:0] youngest(input logic [2:0] match, input logic [2:0] tail);
    for (int i = 0; i < 3; i++)
      youngest[i] = match[i] && (tail[(i+1)%3] || (!match[(i+1)%3] && (tail[(i+2)%3] || !match[(i+2)%3])));
  endfunction

  wire        empty = live_q == 3'd0;
  wire [2:0]  from1 = youngest(match1, tail_q);
  wire [2:0]  from2 = youngest(match2, tail_q);
  wire [31:0] read1 = 32'(uses_rs1 && match1 == 3'd0) << rs1;
  wire [31:0] read2 = 32'(uses_rs2 && match2 == 3'd0) << rs2;
  wire [2:0]  late1 = from1 & unknown;
  wire [2:0]  late2 = from2 & unknown;
  wire        late  = late1 != 3'd0 || late2 != 3'd0;

  // An operand that is not known yet reads as 0.
  rv32im_select #(32, 34) port1 (
    .pick({from1 & ~unknown, read1[31:1]}), .d({early_values, registers}), .q(a)
  );
  rv32im_select #(32, 34) port2 (
    .pick({from2 & ~unknown, read2[31:1]}), .d({early_values, registers}), .q(b)
  );

  // ---------------------------------------------------------------- The first ALU
  // A division takes 35 steps: fetch the dividend, take its magnitude, 32 subtractions, and the sign.
  logic [5:0]  step_q;
  logic [31:0] quotient_q, remainder_q;  // the remainder also keeps the address of a crossing access
  assign dividing = step_q != 6'd0;
  wire div_sign = step_q == 6'd1;
  wire div_done = step_q[5] && step_q[1];
  wire div_loop = dividing && !div_sign && !div_done;
  wire a_minus  = !funct3[0] && a[31];
  wire b_minus  = !funct3[0] && b[31];
  wire negate   = div_sign || funct3[1] ? a_minus : a_minus != b_minus && b != 32'd0;

  logic [31:0] mtvec, mscratch, mepc, mcause, mtval, minstret_q, csr_old;
  wire [7:0] csr_pick = 8'(is_csr && (second_q || funct3[1])) << csr_index | {2'd0, is_mret, 5'd0};
  rv32im_select #(32, 8) csr_port (
    .pick(csr_pick), .q(csr_old),
    .d({mtval, mcause, mepc, mscratch, mtvec, 32'({meie_q, 11'd0}), minstret_q,
        32'({2'b11, 3'd0, mpie_q, 3'd0, mie_q, 3'd0})})
  );

  wire [31:0] imm_i = {{20{instr[31]}}, instr[31:20]};
  wire [31:0] imm_s = {{20{instr[31]}}, funct7, rd};
  wire [31:0] imm_b = {{20{instr[31]}}, instr[7], instr[30:25], instr[11:8], 1'b0};
  wire [31:0] imm_u = {instr[31:12], 12'd0};
  wire [31:0] imm_j = {{12{instr[31]}}, instr[19:12], instr[20], instr[30:21], 1'b0};

  wire upper_half = is_memory && second_q;
  wire far_branch = is_branch && second_q;
  wire compares   = is_branch && !second_q;
  wire csr_change = is_csr && !second_q;
  wire x_is_a     = !dividing && !is_mul && (!second_q || is_jalr);
  wire x_is_pc    = is_auipc || is_jal || far_branch || (fetch_failed && !interrupt);

  wire [31:0] x = {32{x_is_a}} & a | {32{x_is_pc}} & {pc_q, 2'd0} | {29'd0, upper_half, 2'd0}
                | {32{div_loop}} & {remainder_q[30:0], quotient_q[31]}
                | {27'd0, {5{csr_change && funct3[2]}} & rs1};
  wire [31:0] y = {32{is_op || compares || div_loop}} & b | csr_old
                | {32{is_op_imm || is_jalr || (is_load && !second_q)}} & imm_i
                | {32{is_store && !second_q}} & imm_s | {32{far_branch}} & imm_b | {32{is_jal}} & imm_j
                | {32{is_lui || is_auipc || illegal}} & imm_u | {20'd0, {12{illegal}} & instr[11:0]}
                | {32{upper_half || div_sign || (div_done && funct3[1])}} & remainder_q
                | {32{div_done && !funct3[1]}} & quotient_q;

  // A late instruction adds its known operand to 0.
  wire computes = is_alu && !late;
  wire shifts   = computes && funct3[1:0] == 2'b01;
  wire subtract = dividing ? (div_loop ? !b_minus : negate)
                : (compares && !late) || (computes && (funct3[1] || (is_op && instr[30])) && !funct3[2]);
  wire bitwise  = computes && funct3[2] && !shifts;
  wire [1:0] offset = sum[1:0];

  logic [31:0] alu, link;
  logic        carry, condition, misaligned;
  rv32im_alu early_alu (
    .x, .y, .subtract, .funct3, .is_branch, .arithmetic(instr[30]), .shifts,
    .keeps_sum(computes ? funct3 == 3'd0 : !csr_change && (!(is_jal || is_jalr) || misaligned)),
    .keeps_less(computes && funct3[2:1] == 2'b01),
    .keeps_x_only((bitwise && funct3 != 3'd7) || (csr_change && funct3[1:0] != 2'd3)),
    .keeps_y_only((bitwise && funct3 != 3'd7) || csr_change),
    .keeps_both((bitwise && funct3[1]) || (csr_change && funct3[1:0] != 2'd3)),
    .word({32{shifts}} & a | {32{is_store}} & b), .bytes({2{is_store}} & -offset), .keep(4'd0), .fill(4'd0),
    .sum, .carry, .condition, .rotated(dmem_wdata), .result(alu)
  );

  // ---------------------------------------------------------------- Execute
  logic halted_q, fresh_q, crossed_q, taken_q, retire, flush, trapping_q;

  // A jump that was not guessed takes a second step, in which the adder forms its target.
  wire [12:0] near_target = {5'd0, pc_q[7:2], 2'd0} + imm_b[12:0];
  wire near       = sum[31:8] == pc_q[31:8];
  wire on_target  = is_branch ? near_target == {5'd0, guess, 2'd0} : near && sum[7:1] == {guess, 1'b0};
  wire jumps      = is_jump || (late ? guessed : condition);
  wire surprising = (is_jump || is_branch) && (jumps ? !guessed || !on_target : guessed);
  wire redirects  = (is_jump || is_branch) && second_q;
  assign misaligned = redirects && taken_q && sum[1];
  wire traps      = !legal || misaligned;

  wire [7:0] lanes = {4'd0, funct3[1], funct3[1], funct3[1:0] != 2'd0, 1'b1} << offset;
  wire lower_half  = is_memory && lanes[4] && !second_q;
  wire silent      = lower_half || csr_change;  // the first of an instruction's two entries

  wire awake   = fetched && !halted_q && !drain_q && !trapping_q;
  wire serial  = fresh_q || csr_change || is_mret || is_fencei;
  wire ready   = awake && (empty || !serial) && (!late || is_alu || is_branch);
  wire stumble = ready && surprising && !second_q && !late;
  wire certain = empty || (!second_q && (is_store ? risky == 3'd0 : !sum[31] && !lanes[4]));

  assign dmem_valid  = held_q || (ready && is_memory && !sent_q && certain);
  assign dmem_addr   = {sum[31:2], 2'd0};
  assign dmem_write  = is_store;
  assign dmem_strobe = second_q ? lanes[7:4] : lanes[3:0];

  wire accepted = dmem_valid && dmem_ready;
  wire push     = ready && (live_q != 3'd7 || retire) && (second_q || !surprising)
               && (!is_memory || sent_q || accepted) && (!is_div || div_done);
  wire pop      = push && !silent;
  wire leaps    = redirects && taken_q;
  wire refetch  = pop && (redirects || is_fencei || (guessed && !is_jump && !is_branch));
  wire follows  = guessed && !second_q && (is_jump || is_branch);
  wire wraps    = pop && pc_q[7:2] == 6'h3f && !leaps && !follows;

  assign link = {pc_q + 30'd1, 2'd0};
  wire [31:0] result = alu & ~{30'd0, {2{upper_half}}} & ~{31'd0, misaligned}
                     | {32{(is_jal || is_jalr) && !misaligned}} & link;

  wire [31:2] pc_d = {30{flush && trapping_q}} & mtvec[31:2] | {30{flush && !trapping_q}} & retire_pc[31:2]
                   | {30{!flush && leaps}} & sum[31:2]
                   | {30{!flush && !leaps}} & {link[31:8], follows ? guess : link[7:2]};

  logic page_clk, div_clk, quotient_clk;
  rv32im_gate page_gate (.clk, .enable(rst || flush || wraps || (pop && leaps)), .gated(page_clk));
  rv32im_gate div_gate (
    .clk, .enable(ready && ((is_div && !div_done) || lower_half)), .gated(div_clk)
  );
  rv32im_gate quotient_gate (.clk, .enable(div_sign || div_loop), .gated(quotient_clk));

  always_ff @(posedge page_clk) pc_q[31:8] <= rst ? 24'd0 : pc_d[31:8];
  always_ff @(posedge quotient_clk) quotient_q <= div_sign ? sum : {quotient_q[30:0], carry};
  always_ff @(posedge div_clk) remainder_q <= (div_loop && !carry) || div_sign ? x : sum;

  always_ff @(posedge clk) begin
    irq_q  <= irq;
    held_q <= dmem_valid && !dmem_ready;
    sent_q <= (sent_q || accepted) && !push;
    if (pop || flush) pc_q[7:2] <= pc_d[7:2];
    if (ready && is_div && !div_done) step_q <= step_q + 6'd1;
    if (stumble) {second_q, taken_q} <= {1'b1, jumps};
    if (push) begin
      second_q  <= silent;
      halted_q  <= traps;
      fresh_q   <= refetch;
      crossed_q <= wraps;
      step_q    <= 6'd0;
    end
    if (rst || flush) {second_q, halted_q, fresh_q, held_q, sent_q, step_q} <= 11'd0;
    if (rst) {pc_q[7:2], crossed_q} <= 7'd0;
  end

  rv32im_fetch fetch (
    .clk, .rst, .imem_valid, .imem_ready, .imem_addr, .imem_rvalid, .imem_rdata, .imem_rerror,
    .fetched, .instr, .fetch_failed, .guessed, .guess, .pop, .pc(pc_q), .restart(refetch || flush),
    .pause(stumble), .correct(second_q && fetched && redirects), .learn(pop && leaps && near),
    .forget(wraps || (refetch && !redirects) || (pop && leaps && !near) || trapping_q), .wraps,
    .target(sum[7:2]), .is_call(is_jal && rd[0]), .is_return(is_jalr)
  );

  // The multiplier starts in the middle of the cycle, and ends while its entry's latches are open.
  logic [63:0] product;
  logic [31:0] result_l;
  logic        low_q, high_q;
  rv32im_multiplier multiplier (.clk, .enable(fetched && is_mul), .a, .b, .kind(funct3[1:0]), .product);

  always_latch if (!clk) result_l <= result;
  always_ff @(posedge clk) {low_q, high_q} <= {is_mul && funct3 == 3'd0, is_mul && funct3 != 3'd0};
  wire [31:0] early_value = result_l | {32{low_q}} & product[31:0] | {32{high_q}} & product[63:32];

  // ---------------------------------------------------------------- Entries
  localparam logic [2:0] DONE = 3'd0, CSR = 3'd1, TRAP = 3'd2, ALU = 3'd3;
  localparam logic [2:0] BRANCH = 3'd4, STORE = 3'd5, LOAD = 3'd7;

  wire [2:0] kind = traps ? TRAP : is_load ? LOAD : is_store ? STORE : csr_change && csr_writes ? CSR
                  : !late ? DONE : is_branch ? BRANCH : ALU;
  wire [3:0] cause = interrupt ? 4'd15 : fetch_failed ? 4'd1 : illegal ? 4'd2
                   : is_call ? {!instr[20], 3'd3} : 4'd0;
  // The top bit is funct7's for a computation, the guess for a branch, and marks an upper half.
  wire       flag  = is_branch ? guessed : is_alu ? instr[30] && (is_op || funct3[2]) : second_q;
  wire [3:0] code  = traps ? cause : is_csr ? {second_q, csr_index} : {flag, funct3};
  wire [4:0] written = {5{writes_rd && !silent && !misaligned}} & rd;
  wire       counts  = !silent && !(is_csr && csr_writes && csr[11]);
  wire [26:0] entry  = {kind, written, code, late1 | {1'b0, {2{is_load}} & offset}, late2,
                        silent, counts, crossed_q && !empty, pc_q[7:2]};

  logic [3*27-1:0] entries;
  logic [2:0]      entry_clk;
  for (genvar i = 0; i < 3; i++) begin : ring
    logic [26:0] entry_q;
    logic [31:0] value_l;
    rv32im_gate gate (.clk, .enable(push && tail_q[i]), .gated(entry_clk[i]));
    always_ff @(posedge entry_clk[i]) entry_q <= entry;
    always_latch if (entry_clk[i]) value_l <= early_value;
    assign entries[27*i+:27]      = entry_q;
    assign early_values[32*i+:32] = value_l;
    assign unknown[i] = entry_q[25:24] == 2'b11;
    assign risky[i]   = live_q[i] && entry_q[26];
    assign match1[i]  = live_q[i] && uses_rs1 && rs1 != 5'd0 && entry_q[23:19] == rs1;
    assign match2[i]  = live_q[i] && uses_rs2 && rs2 != 5'd0 && entry_q[23:19] == rs2;
  end

  // ---------------------------------------------------------------- Retire
  logic [26:0] oldest;
  logic [31:0] value, late_x, late_y, late_result;
  logic [2:0]  old_kind, old_funct3, old_from1, old_from2, open_q, shown_q;
  logic [4:0]  old_rd;
  logic [5:0]  old_pc;
  logic        old_flag, old_silent, old_counts, old_crossed, late_condition;
  logic        store_open_q, store_failed_q, lost_q;
  logic [2:0]  save_q;  // a trap writes mtval, mepc and mcause in turn

  rv32im_select #(27, 3) entry_port (.pick(head_q & live_q), .d(entries), .q(oldest));
  rv32im_select #(32, 3) value_port (.pick(head_q & live_q), .d(early_values), .q(value));
  assign {old_kind, old_rd, old_flag, old_funct3, old_from1, old_from2, old_silent, old_counts,
          old_crossed, old_pc} = oldest;

  wire old_load  = old_kind == LOAD && !trapping_q;
  wire old_store = old_kind == STORE;
  wire old_alu   = old_kind == ALU;
  wire old_late  = old_alu || old_kind == BRANCH;
  wire merges    = old_load && old_flag;  // with the lower half, which is the last result
  wire passes    = trapping_q ? save_q[0] : !old_late && !old_load;

  rv32im_select #(32, 4) x_port (
    .pick({4{old_late}} & {old_from1 == 3'd0, old_from1}), .d({value, late_values}), .q(late_x)
  );
  rv32im_select #(32, 4) y_port (
    .pick({old_late && old_from2 == 3'd0, old_from2 | {3{merges}} & shown_q}), .d({value, late_values}),
    .q(late_y)
  );
  rv32im_select #(32, 3) report_port (.pick(shown_q), .d(late_values), .q(retire_value));

  logic [31:0] rotated;
  wire [1:0] old_offset = {2{old_load}} & old_from1[1:0];
  wire [3:0] size       = {old_funct3[1], old_funct3[1], old_funct3[1:0] != 2'd0, 1'b1};
  wire [3:0] in_word    = 4'hf >> old_offset;
  wire       negative   = !old_funct3[2] && !old_silent && (old_funct3[0] ? rotated[15] : rotated[7]);
  wire       old_shifts = old_alu && old_funct3[1:0] == 2'b01;
  wire       old_logic  = old_alu && old_funct3[2] && !old_shifts;

  rv32im_alu late_alu (
    .x(late_x), .y(late_y), .funct3(old_funct3), .is_branch(!old_alu), .arithmetic(old_flag),
    .subtract(old_alu ? !old_funct3[2] && (old_flag || old_funct3[1]) : old_late), .shifts(old_shifts),
    .keeps_sum((old_alu && old_funct3 == 3'd0) || merges), .keeps_less(old_alu && old_funct3[2:1] == 2'b01),
    .keeps_x_only(old_logic && !old_funct3[0]), .keeps_y_only(old_logic && !old_funct3[0]),
    .keeps_both(old_logic && old_funct3[1]),
    .word({32{old_shifts}} & late_x | {32{old_load}} & dmem_rdata), .bytes(old_offset),
    .keep({4{old_load}} & size & (in_word ^ {4{old_flag}})), .fill({4{old_load && negative}} & ~size),
    .sum(), .carry(), .condition(late_condition), .rotated, .result(late_result)
  );

  wire [31:0] mcause_d = old_kind[2] ? {29'd0, 1'b1, old_store, 1'b1}
                       : {old_funct3[2], 27'd0, old_flag, 1'b0, old_funct3[1:0]};
  wire [31:0] final_value = {32{!rst}} & (late_result | {32{passes}} & value
                                          | {32{save_q[1]}} & retire_pc | {32{save_q[2]}} & mcause_d);

  wire running  = !empty && !drain_q && !trapping_q;
  wire answered = dmem_rvalid && !store_open_q;
  wire replays  = (old_load && lost_q) || (old_kind == BRANCH && late_condition != old_flag);
  wire finished = running && (old_load ? answered || lost_q : !old_store || !store_open_q || dmem_rvalid);
  wire fails    = old_kind == TRAP || (old_load && !lost_q && dmem_rerror)
               || (old_store && (store_open_q ? dmem_rerror : store_failed_q));
  wire idle     = drain_q && !held_q && open_q == 3'd0;
  wire sets_csr = running && old_kind == CSR;
  assign retire = finished && !fails && !replays;
  assign flush  = save_q[2] || (idle && !trapping_q);

  // Only the low bits of an entry's address are kept. After a jump, the ring empties before it goes on.
  logic report_page_clk;
  wire  copies_page = empty;
  rv32im_gate report_page_gate (
    .clk, .enable((empty && fetched) || (finished && old_crossed)), .gated(report_page_clk)
  );
  logic [31:8] report_page_q;
  logic [7:2]  report_word_q;
  always_ff @(posedge report_page_clk) report_page_q <= copies_page ? pc_q[31:8] : report_page_q + 24'd1;
  assign retire_pc = {report_page_q, report_word_q, 2'd0};

  always_ff @(posedge clk) begin
    retire_valid  <= (retire && !old_silent) || save_q[2];
    retire_trap   <= trapping_q;
    retire_rd     <= trapping_q ? 5'd0 : old_rd;
    report_word_q <= old_pc;
    open_q        <= open_q + 3'(accepted) - 3'(dmem_rvalid);
    save_q        <= {save_q[1:0], idle && trapping_q};
    live_q        <= live_q & ~({3{retire}} & head_q) | {3{push}} & tail_q;
    if (push) tail_q <= {tail_q[1:0], tail_q[2]};
    if (retire) head_q <= {head_q[1:0], head_q[2]};
    if (finished) {shown_q, drain_q, trapping_q} <= {head_q, !retire, fails};
    if (idle) drain_q <= 1'b0;
    if (dmem_rvalid && store_open_q) {store_open_q, store_failed_q} <= {1'b0, dmem_rerror};
    if (accepted && is_store) store_open_q <= 1'b1;
    if (answered && !old_load) lost_q <= 1'b1;
    if (push && is_mret) {mpie_q, mie_q} <= {1'b1, mpie_q};
    if (save_q[2]) {mpie_q, mie_q} <= {mie_q, 1'b0};
    if (sets_csr && old_funct3 == 3'd0) {mpie_q, mie_q} <= {value[7], value[3]};
    if (sets_csr && old_funct3 == 3'd2) meie_q <= value[11];
    if (rst || flush) {head_q, tail_q, live_q, lost_q, trapping_q} <= {3'd1, 3'd1, 5'd0};
    if (rst) {retire_valid, open_q, save_q, drain_q, store_open_q, mie_q, mpie_q, meie_q} <= 12'd0;
  end

  // One master latch feeds the registers, the last three results and the CSRs.
  wire [31:0] writes_x   = 32'(retire) << old_rd;
  wire [7:0]  writes_csr = 8'(sets_csr) << old_funct3 | {save_q[0], save_q[2], save_q[1], 5'd0} | {8{rst}};
  logic [5*32-1:0] csrs;
  rv32im_bank #(32, 39) results (
    .clk, .write({writes_csr[7:3], {3{retire || save_q[2]}} & head_q, writes_x[31:1]}), .d(final_value),
    .q({csrs, late_values, registers})
  );
  assign {mtval, mcause, mscratch} = {csrs[159:96], csrs[63:32]};
  assign {mepc, mtvec}             = {csrs[95:66], 2'd0, csrs[31:2], 2'd0};

  logic       count_high_clk;
  wire        counted = retire && old_counts;
  wire [31:0] count_d = writes_csr[1] ? final_value : minstret_q + 32'd1;
  rv32im_gate count_gate (
    .clk, .enable(writes_csr[1] || (counted && &minstret_q[2:0])), .gated(count_high_clk)
  );
  always_ff @(posedge clk) if (writes_csr[1] || counted) minstret_q[2:0] <= count_d[2:0];
  always_ff @(posedge count_high_clk) minstret_q[31:3] <= count_d[31:3];
endmodule

// The result is the OR of the parts that are kept. Shifts and byte alignment share a rotator.
module rv32im_alu (
  input  logic [31:0] x,
  input  logic [31:0] y,
  input  logic [2:0]  funct3,
  input  logic        subtract, is_branch, arithmetic, shifts,
  input  logic        keeps_sum, keeps_less, keeps_x_only, keeps_y_only, keeps_both,
  input  logic [31:0] word,   // what is rotated
  input  logic [1:0]  bytes,  // how far to the right, unless it is a shift
  input  logic [3:0]  keep,   // the bytes of the result that come from the rotator
  input  logic [3:0]  fill,   // the bytes that are all ones
  output logic [31:0] sum,
  output logic        carry,
  output logic        condition,
  output logic [31:0] rotated,
  output logic [31:0] result
);
  wire [31:0] addend = y ^ {32{subtract}};
  wire [31:0] differ = x ^ addend;
  assign {carry, sum} = {1'b0, x} + {1'b0, addend} + 33'(subtract);
  wire   is_unsigned = is_branch ? funct3[1] : funct3[0];
  wire   less        = carry == (!is_unsigned && !differ[31]);
  assign condition   = (funct3[2] ? less : &differ) ^ funct3[0];

  wire [4:0]  count  = {5{shifts}} & y[4:0];
  wire [4:0]  amount = (funct3[2] ? count : -count) | {bytes, 3'd0};
  wire [31:0] by1    = amount[0] ? {word[0], word[31:1]} : word;
  wire [31:0] by2    = amount[1] ? {by1[1:0], by1[31:2]} : by1;
  wire [31:0] by4    = amount[2] ? {by2[3:0], by2[31:4]} : by2;
  wire [31:0] by8    = amount[3] ? {by4[7:0], by4[31:8]} : by4;
  assign rotated     = amount[4] ? {by8[15:0], by8[31:16]} : by8;

  // A left shift keeps the bits that wrapped round, and a right shift the others.
  wire [31:0] unwrapped = 32'hffffffff >> amount;
  wire        leftward  = shifts && !funct3[2];
  wire        rightward = shifts && (funct3[2] || count == 5'd0);
  wire        sign      = shifts && funct3[2] && arithmetic && x[31];
  logic [31:0] shifted;
  for (genvar i = 0; i < 32; i++) begin : mask
    assign shifted[i] = (unwrapped[i] ? rightward || keep[i/8] : leftward || keep[i/8]) ? rotated[i]
                                                                                        : sign || fill[i/8];
  end

  assign result = {32{keeps_sum}} & sum | shifted | 32'(keeps_less && less)
                | differ & {32{keeps_y_only}} & (~x | {32{keeps_x_only}}) | x & addend & {32{keeps_both}};
endmodule

// Radix 4 with the digits -1, 0, 1 and 2, so each bit of a row is one AND-OR of three inputs.
module rv32im_multiplier (
  input  logic        clk,
  input  logic        enable,
  input  logic [31:0] a,
  input  logic [31:0] b,
  input  logic [1:0]  kind,
  output logic [63:0] product
);
  logic [32:0] a_l, b_l;
  wire closed = clk || !enable;
  always_latch if (!closed) {a_l, b_l} <= {a[31] && kind != 2'd3, a, b[31] && !kind[1], b};

  wire [33:0] once  = {a_l[32], a_l};
  wire [33:0] twice = {a_l, 1'b0};
  wire [16:0] carries;
  assign carries[0] = 1'b0;

  // Each row's sign is inverted, and a constant makes up for that.
  for (genvar i = 0; i < 17; i++) begin : rows
    wire [1:0]  pair  = i < 16 ? b_l[2*(i%16)+:2] : {2{b_l[32]}};
    wire [1:0]  digit = pair + {1'b0, carries[i]};
    wire        minus = digit == 2'd3;
    wire [33:0] row   = {34{digit == 2'd1}} & once | {34{digit == 2'd2 && i < 16}} & twice
                      | {34{minus}} & ~once;
    wire [63:0] term  = 64'({!row[33], row[32:0]}) << 2 * i;
    wire [63:0] total, ones;
    if (i < 16) assign carries[i+1] = pair[1] && (pair[0] || carries[i]);
    if (i == 0) assign {total, ones} = {term, 64'(minus)};
    else begin : more
      assign total = rows[i-1].total + term;
      assign ones  = rows[i-1].ones | 64'(minus) << 2 * i;
    end
  end
  assign product = rows[16].total + (rows[16].ones | 64'h5555_5556_0000_0000);
endmodule

// A queue of five fetches. The target buffer knows only the block of 256 bytes that is being executed.
module rv32im_fetch (
  input  logic        clk,
  input  logic        rst,
  output logic        imem_valid,
  input  logic        imem_ready,
  output logic [31:0] imem_addr,
  input  logic        imem_rvalid,
  input  logic [31:0] imem_rdata,
  input  logic        imem_rerror,
  output logic        fetched,
  output logic [31:0] instr,
  output logic        fetch_failed,
  output logic        guessed,
  output logic [5:0]  guess,
  input  logic        pop,
  input  logic [31:2] pc,
  input  logic        restart,  // from the next value of pc
  input  logic        pause,
  input  logic        correct,  // the guess at pc was wrong
  input  logic        learn,
  input  logic        forget,
  input  logic        wraps,    // execution runs on into the next block
  input  logic [5:0]  target,
  input  logic        is_call,
  input  logic        is_return
);
  logic [31:8] page_q;
  logic [5:0]  word_q, return_q;
  logic [4:0]  head_q, fill_q, tail_q, open_q, full_q;
  logic        held_q, restart_q, outside_q;

  logic [7:0]     valid_q, hits;
  logic [8*8-1:0] targets;
  logic [7:0]     found;
  wire  [7:0]     free = ~valid_q & (valid_q + 8'd1);
  wire  [5:0]     key  = correct ? pc[7:2] : word_q;

  for (genvar i = 0; i < 8; i++) begin : buffer
    logic [13:0] entry_l;
    wire closed = clk || !(correct && free[i]);
    always_latch if (!closed) entry_l <= {pc[7:2], is_call, is_return, target};
    assign hits[i]         = valid_q[i] && entry_l[13:8] == key;
    assign targets[8*i+:8] = entry_l[7:0];
  end
  rv32im_select #(8, 8) target_port (.pick(hits), .d(targets), .q(found));

  wire       hit       = hits != 8'd0 && !outside_q;
  wire [5:0] following = word_q + 6'd1;
  wire [5:0] next_word = !hit ? following : found[6] ? return_q : found[5:0];
  wire       accepted  = imem_valid && imem_ready;
  wire       leaves    = accepted && !hit && word_q == 6'h3f;
  wire [4:0] filled    = {5{imem_rvalid}} & fill_q;
  wire       resumes   = restart_q && !held_q && (open_q & ~filled) == 5'd0;

  assign imem_valid = held_q || (!restart_q && !pause && !correct && (tail_q & (open_q | full_q)) == 5'd0);
  assign imem_addr  = {page_q, word_q, 2'd0};
  assign fetched    = !restart_q && (head_q & full_q) != 5'd0;

  logic [5*33-1:0] words;
  logic [5*7-1:0]  guesses;
  rv32im_bank #(33, 5) word_bank (.clk, .write(filled), .d({imem_rerror, imem_rdata}), .q(words));
  rv32im_bank #(7, 5) guess_bank (.clk, .write({5{accepted}} & tail_q), .d({hit, next_word}), .q(guesses));
  rv32im_select #(33, 5) word_port (.pick(head_q & full_q), .d(words), .q({fetch_failed, instr}));
  rv32im_select #(7, 5) guess_port (.pick(head_q & full_q), .d(guesses), .q({guessed, guess}));

  logic page_clk, return_clk, valid_clk;
  rv32im_gate page_gate (.clk, .enable(resumes || leaves), .gated(page_clk));
  rv32im_gate return_gate (.clk, .enable(rst || (accepted && hit && found[7])), .gated(return_clk));
  rv32im_gate valid_gate (.clk, .enable(rst || forget || (correct && pop)), .gated(valid_clk));
  always_ff @(posedge page_clk) page_q <= resumes ? pc[31:8] : page_q + 24'd1;
  always_ff @(posedge return_clk) return_q <= rst ? 6'd0 : following;
  always_ff @(posedge valid_clk) valid_q <= rst || forget ? 8'd0 : valid_q & ~hits | {8{learn}} & free;

  always_ff @(posedge clk) begin
    held_q    <= imem_valid && !imem_ready;
    restart_q <= restart || (restart_q && !resumes);
    outside_q <= leaves || (outside_q && !wraps);
    open_q    <= open_q & ~filled | {5{accepted}} & tail_q;
    full_q    <= full_q & ~({5{pop}} & head_q) | filled;
    if (accepted) {word_q, tail_q} <= {next_word, tail_q[3:0], tail_q[4]};
    if (imem_rvalid) fill_q <= {fill_q[3:0], fill_q[4]};
    if (pop) head_q <= {head_q[3:0], head_q[4]};
    if (resumes) {word_q, head_q, fill_q, tail_q, full_q, outside_q} <= {pc[7:2], {3{5'd1}}, 6'd0};
    if (rst) {restart_q, held_q, open_q, full_q} <= {1'b1, 11'd0};
  end
endmodule

// Words that act as flops, but share one master latch.
module rv32im_bank #(parameter int WIDTH = 32, WORDS = 2) (
  input  logic                   clk,
  input  logic [WORDS-1:0]       write,
  input  logic [WIDTH-1:0]       d,
  output logic [WORDS*WIDTH-1:0] q
);
  logic [WIDTH-1:0] master_l;
  always_latch if (!clk) master_l <= d;
  for (genvar i = 0; i < WORDS; i++) begin : words
    logic             opens;
    logic [WIDTH-1:0] word_l;
    rv32im_gate gate (.clk, .enable(write[i]), .gated(opens));
    always_latch if (opens) word_l <= master_l;
    assign q[WIDTH*i+:WIDTH] = word_l;
  end
endmodule

// A multiplexer with a one-hot select, which gives 0 if nothing is picked.
module rv32im_select #(parameter int WIDTH = 32, WORDS = 2) (
  input  logic [WORDS-1:0]       pick,
  input  logic [WORDS*WIDTH-1:0] d,
  output logic [WIDTH-1:0]       q
);
  for (genvar i = 1; i < 2 * WORDS; i++) begin : node
    wire [WIDTH-1:0] any;
    if (i >= WORDS) assign any = pick[i-WORDS] ? d[WIDTH*(i-WORDS)+:WIDTH] : '0;
    else assign any = node[2*i].any | node[2*i+1].any;
  end
  assign q = node[1].any;
endmodule

module rv32im_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
